"""Compile the smaller kernels into the cache. Training runs this while it compiles its own."""

import numpy as np

from ..agent import Agent
from ..agent.moves import action_count
from ..agent.observation import observation_size
from ..kb.domain import load_domain
from ..nlu.keywords import Keywords
from ..policies.rule import RulePolicy
from ..simulator.population import goal_pool


def main() -> None:
    domain, rule = load_domain("movies"), RulePolicy()
    rule.act(np.zeros((0, observation_size(1)), np.float32), np.zeros((0, action_count(1)), bool))
    goal_pool(domain, "validation").satisfiable()
    Agent(domain, rule, Keywords(domain)).start()


if __name__ == "__main__":
    main()
