"""The parts that DQN, BBQN and HRL share."""
