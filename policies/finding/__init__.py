"""The policies of a find task (KB-InfoBot, Dhingra et al. 2017)."""
