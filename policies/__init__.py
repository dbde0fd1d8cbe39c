"""Networks and learners. A learner sees a Gymnasium vector env, never the simulator."""
