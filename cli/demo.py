"""rejoinder demo"""

import tempfile
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

from ..server import Settings, create_app
from ..server.app import listen, serve
from . import main
from .output import show
from .serve import address


def run(options: Namespace) -> None:
    with listen("127.0.0.1", options.port) as listener, tempfile.TemporaryDirectory() as scratch:
        if not Path(options.run, "run.json").exists():
            show(f"Training the built-in salon into {options.run}. This happens once.")
            if status := main(["train", "salon", f"--out={options.run}"]):
                raise SystemExit(status)
        settings = Settings(database=f"sqlite:///{scratch}/demo.db", explain=True)
        app = create_app(options.run, settings)
        show(f"The demo is at {address(listener)}. Ctrl-C stops it, and its bookings are forgotten.")
        if options.browser:  # a browser in the terminal would not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
        serve(app, listener, settings)
