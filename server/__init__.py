"""Sockets, the widget and custom actions: a run in front of real users."""
