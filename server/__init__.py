"""Sockets, the widget and custom actions: a run in front of real users."""

from .app import create_app
from .settings import Settings

__all__ = ["Settings", "create_app"]
