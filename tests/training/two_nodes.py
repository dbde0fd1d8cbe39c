"""Runs two Ray nodes of one CPU each, prints their address, and ends them when its input closes."""

import sys

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}

cluster = Cluster()
try:
    cluster.add_node(**NODE, include_log_monitor=False, include_dashboard=False, no_monitor=True)
    cluster.add_node(**NODE, include_log_monitor=False)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
