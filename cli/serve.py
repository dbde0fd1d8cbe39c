"""rejoinder serve"""

import dataclasses
import os
import socket
from argparse import Namespace

from ..server import Settings, create_app
from ..server.app import listen, serve
from .output import show


def run(options: Namespace) -> None:
    names = (field.name for field in dataclasses.fields(Settings))
    settings = Settings(
        **{name: value for name in names if (value := getattr(options, name, None)) is not None},
        token=os.environ.get("REJOINDER_TOKEN"),
        webhook_secret=os.environ.get("REJOINDER_WEBHOOK_SECRET"),
    )
    with listen(options.host, options.port) as listener:
        app = create_app(options.run, settings)
        show(f"Serving {options.run} at {address(listener)}. Ctrl-C stops it.")
        if not settings.origins:
            show("The widget works on that page alone. To embed it in a site, add --origin https://SITE.")
        serve(app, listener, settings)


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
