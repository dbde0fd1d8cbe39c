"""Rules for the phrases that the tagger does not read."""
