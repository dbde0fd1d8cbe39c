"""Simulated dialogues written out, to see why they went as they did."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...agent.acts import AgentAct, Book, Offer, UserAct
from ...agent.core.codec import read_reply, read_turn
from ...agent.protocols import Policy
from ...agent.shorthand import briefly, formula
from ...kb.constraints import Goal
from ...nlu.nlg.templates import TemplateNLG
from ...simulator.goals.population import read_goal
from ...simulator.records import Outcome, is_success
from .evaluator import Evaluator
from .measurement import Played

REASONS = {
    Outcome.RIGHT_BOOKING: "the right booking",
    Outcome.HONEST_NO_MATCH: "nothing matches, and the agent said so",
    Outcome.WRONG_ROW: "the booked row breaks one of the user's wishes",
    Outcome.WRONG_DETAIL: "a detail of the booking is wrong",
    Outcome.NOT_THE_BEST: "another row suits the user's preference better",
    Outcome.UNANSWERED: "the user's questions were not answered",
    Outcome.FALSE_NO_MATCH: "the user left at 'nothing matches', but a row meets the goal",
    Outcome.USER_LEFT: "the user gave up",
    Outcome.TURN_LIMIT: "the turn limit was reached",
    Outcome.FOUND: "the row was listed",
    Outcome.NOT_LISTED: "the row was not listed",
}


@dataclass(frozen=True)
class Exchange:
    agent: list[AgentAct]  # empty on the first turn
    said: list[UserAct]
    heard: list[UserAct]
    text: str | None = None  # what the user typed, at the text level


@dataclass(frozen=True)
class Transcript:
    number: int
    goal: Goal  # as it stood at the end
    exchanges: list[Exchange]
    outcome: Outcome

    @property
    def success(self) -> bool:
        return is_success(self.outcome)


def transcripts(evaluator: Evaluator, policy: Policy, played: Played, count: int) -> Iterator[Transcript]:
    """Play `count` of the dialogues again, failures first."""
    for number in np.argsort(played.successes, kind="stable")[:count].tolist():
        yield transcript(evaluator, policy, number)


def transcript(evaluator: Evaluator, policy: Policy, number: int) -> Transcript:
    typed: list[Any] = []
    env = replace(evaluator, text=evaluator.text and replace(evaluator.text, log=typed.append)).env(1)
    simulation, terms = env.simulations[0], env.pool.terms
    observations, _ = env.reset(seed=evaluator.seed, options={"first": number})

    def exchange(acts: list[AgentAct]) -> Exchange:
        said, heard = (read_turn(simulation[side], terms) for side in ("said", "heard"))
        return Exchange(acts, said, heard, typed[-1].text if typed else None)

    exchanges = [exchange([])]
    while simulation["outcome"] == Outcome.RUNNING:
        observations, _, _ = env.play(policy.act(observations, env.action_masks()))
        acts = read_reply(simulation["dialogue"], terms)
        if isinstance(booking := acts[-1], Book):  # it has taken the place of the offer, whose values it has
            exchanges += [
                exchange([Offer(booking.values, booking.matches, booking.key)]),
                Exchange(acts, [], []),
            ]
        else:
            exchanges.append(exchange(acts))
    goal = read_goal(simulation["user"]["goal"], terms, env.pool.goals[simulation["goal_number"]])
    return Transcript(number, goal, exchanges, Outcome(simulation["outcome"]))


class Sample(NamedTuple):
    verdict: str
    lines: list[tuple[str, str]]  # the goal, then who said what


def written(transcript: Transcript, wording: TemplateNLG) -> Sample:
    goal = transcript.goal
    wishes = [*map(formula, goal.constraints), *(f"to learn the {name}" for name in goal.requests)]
    wishes += [f"the {goal.preference.value}est {goal.preference.slot}"] if goal.preference else []
    lines = [("goal", "; ".join(wishes))]
    for exchange in transcript.exchanges:
        if exchange.agent:
            lines.append(("agent", wording.say(exchange.agent)))
        said, heard = ("; ".join(map(briefly, acts)) or "nothing" for acts in (exchange.said, exchange.heard))
        if exchange.said:
            lines.append(
                ("user", (exchange.text or said) + (f"   [heard: {heard}]" if heard != said else ""))
            )
    verdict = "succeeded" if transcript.success else "failed"
    return Sample(f"Dialogue {transcript.number} {verdict}: {REASONS[transcript.outcome]}.", lines)
