"""The ways in: the socket and the REST channel."""
