"""Compile kernels into the cache. Training runs this beside its own work."""

import sys

import numpy as np

from ..agent import Agent, Conversation
from ..agent.moves import action_count
from ..agent.observation import observation_size
from ..kb.domain import load_domain
from ..nlu.language import English
from ..policies.rule import RulePolicy
from ..simulator.env import DialogueVectorEnv
from ..simulator.population import goal_pool


def main() -> None:
    domain, rule = load_domain("movies"), RulePolicy()
    if "simulator" in sys.argv:
        DialogueVectorEnv(1, domain).reset()
    rule.act(np.zeros((0, observation_size(1)), np.float32), np.zeros((0, action_count(1)), bool))
    goal_pool(domain, "validation").satisfiable()
    Conversation(Agent(domain, rule, English(domain))).send("hello")


if __name__ == "__main__":
    main()
