"""The runs in service: their tables, their stock and their shares of the traffic."""
