"""From a user's text to dialogue acts. `pipeline.py` puts the stages together."""
