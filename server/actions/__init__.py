"""Calling the owner's own systems: rasa-sdk actions and the webhook."""
