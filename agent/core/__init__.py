"""The compiled half of the dialogue manager, which live conversations and the simulator share."""
