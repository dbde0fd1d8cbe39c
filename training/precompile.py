"""Compile kernels into the cache. Training runs this beside its own work."""

import sys

import numpy as np

from ..agent import Agent, Conversation
from ..agent.core.featuriser import observation_size
from ..agent.core.moves import action_count
from ..agent.stages import calendar, nearest
from ..kb.domain import load_domain
from ..kb.queries.terms import Terms
from ..kb.search import matching_rows
from ..nlu.language import English
from ..simulator.env import DialogueVectorEnv
from ..simulator.goals.population import goal_pool
from .learners import rule_for


def main() -> None:
    domain = load_domain("films" if "films" in sys.argv else "movies")
    rule = rule_for(domain)
    if "simulator" in sys.argv:
        DialogueVectorEnv(1, domain).reset()
    rule.act(np.zeros((0, observation_size(1)), np.float32), np.zeros((0, action_count(1)), bool))
    if not domain.task.finds:
        goal_pool(domain, "validation").satisfiable()
    Conversation(Agent(domain, rule, English(domain))).send("hello")
    matching_rows(domain, ())
    nearest.warm_up(Terms(domain))
    if not domain.task.finds:
        calendar.warm_up(Agent(salon := load_domain("salon"), rule, English(salon)).start())


if __name__ == "__main__":
    main()
