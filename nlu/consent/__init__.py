"""The guard that decides whether a message agrees to a booking or a cancellation."""
