"""Running trials on this machine's cores, or on a Ray cluster. Each is given back as soon as it ends."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import joblib
from msgspec.structs import replace

from ...kb.errors import InputError, brief
from .trials import Result, Trial

Finished: TypeAlias = Iterator[tuple[Result, bytes]]
_CONNECT_SECONDS = 5


def on_cores(trials: Sequence[Trial], workers: int | None) -> Finished:
    count = min(workers or joblib.cpu_count(), len(trials))
    parallel: Any = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)  # pyright: ignore
    return parallel(joblib.delayed(Trial.run)(trial) for trial in trials)


def on_ray(trials: Sequence[Trial], address: str) -> Finished:
    """Ray tries a trial again elsewhere if its node dies."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ModuleNotFoundError:
        raise InputError("Ray is missing; install it with `pip install 'rejoinder[ray]'`") from None
    _check_address(address)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(
            f"cannot join the Ray cluster at {address} ({error}); see docs/commands.md"
        ) from None
    try:
        gpus = int(trials[0].device.startswith("cuda"))
        task = ray.remote(num_cpus=1, num_gpus=gpus, scheduling_strategy="SPREAD")(_on_node)
        waiting = [task.remote(trial) for trial in trials]
        while waiting:
            done, waiting = ray.wait(waiting)
            yield ray.get(done[0])
    except ray.exceptions.RayError as error:  # pyright: ignore[reportAttributeAccessIssue]
        cause = str(getattr(error, "cause", error)).strip().splitlines()[-1:]
        raise InputError(
            f"a trial failed on the cluster ({''.join(cause)}); every node needs the same rejoinder and "
            "learners as this machine. Finished trials are kept"
        ) from error
    finally:
        ray.shutdown()


def _check_address(address: str) -> None:
    """Ray would keep trying a wrong address for many minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("it is not HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Ray cluster answers at {brief(address)} ({error}); give the address that `ray start` printed"
        ) from None


def _on_node(trial: Trial) -> tuple[Result, bytes]:
    import ray

    if (own := version("rejoinder")) != trial.plan.release:
        raise InputError(f"{socket.gethostname()} has rejoinder {own}, not {trial.plan.release}")
    result, run = trial.run()
    return replace(result, worker=f"{result.worker}/{ray.get_runtime_context().get_node_id()[:8]}"), run
