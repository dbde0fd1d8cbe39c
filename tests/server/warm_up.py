"""Run once in the process from which the test servers are forked, which saves seconds at each start."""

import importlib
import os

from rejoinder.server.runs.bot import Bot
from rejoinder.training import load

for module in ("rejoinder.cli.serve", "rasa_sdk.executor", "psycopg", "serving"):
    importlib.import_module(module)
Bot(load(os.environ["WARM_UP_RUN"]))
