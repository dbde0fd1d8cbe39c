"""Simulated users, the error channel, the judge and the Gymnasium envs."""

import gymnasium

gymnasium.register(
    "rejoinder/Dialogue-v0",
    entry_point=f"{__name__}.env:DialogueEnv",
    vector_entry_point=f"{__name__}.env:DialogueVectorEnv",
)
