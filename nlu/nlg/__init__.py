"""Natural language generation: the agent's acts as sentences."""
