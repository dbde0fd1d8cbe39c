"""A served conversation, with the booking, cancelling and messages that need a store."""
