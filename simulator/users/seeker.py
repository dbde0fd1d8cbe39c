"""The user who seeks one row (Dhingra et al. 2017), and the rank reward."""

from ...agent.core import records as r
from ...agent.core.step import hear
from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import Index
from ..chance import below
from ..records import Outcome, Quest, World
from .agenda import append_act, say


@routine
def _recall(simulation: Record, sayings: Array, slot: int) -> None:
    """`answered` says how the user will put it next."""
    answered = simulation["user"]["answered"]
    first, second = sayings[slot, answered[slot], 0], sayings[slot, answered[slot], 1]
    answered[slot] = (answered[slot] + 1) % sayings.shape[1]
    append_act(simulation["said"], r.DONTKNOW if first == r.NO_TOKEN else r.INFORM, slot, first)
    if second != r.NO_TOKEN:
        append_act(simulation["said"], r.INFORM, slot, second)


@routine
def _volunteer(simulation: Record, sayings: Array) -> None:
    """One or more of the things that the user knows; each number is as likely."""
    known = 0
    for slot in range(len(sayings)):
        known += sayings[slot, 0, 0] != r.NO_TOKEN
    wanted = 1 + below(simulation, known)
    for slot in range(len(sayings)):
        if sayings[slot, 0, 0] != r.NO_TOKEN:
            if below(simulation, known) < wanted:
                _recall(simulation, sayings, slot)
                wanted -= 1
            known -= 1


@routine
def speak(quest: Quest, simulation: Record, world: World, index: Index) -> None:
    """The seeker's turn: recall what was asked, leave after a list, or volunteer a memory."""
    reply, sayings = simulation["dialogue"]["reply"], quest.sayings[simulation["goal_number"]]
    simulation["said"]["count"] = 0
    if reply["kind"] == r.REQUEST:
        _recall(simulation, sayings, reply["slot"])
    elif reply["kind"] == r.RESULTS or reply["kind"] == r.FAREWELL:
        say(simulation, r.BYE)
    else:
        if reply["kind"] == r.NO_MOVE:
            for slot in range(len(sayings)):
                simulation["user"]["answered"][slot] = below(simulation, sayings.shape[1])
        _volunteer(simulation, sayings)


@routine
def _place(quest: Quest, simulation: Record) -> int:
    """Of the user's row in the list, or MAX_LISTED if it is not there."""
    reply = simulation["dialogue"]["reply"]
    for place in range(reply["row_count"] if reply["kind"] == r.RESULTS else 0):
        if reply["rows"][place] == quest.targets[simulation["goal_number"]]:
            return place
    return r.MAX_LISTED


@routine
def deliver(quest: Quest, simulation: Record, world: World, index: Index, sets: Array) -> None:
    """The first list ends the dialogue. Until then, the agent hears the user."""
    dialogue = simulation["dialogue"]
    if dialogue["reply"]["kind"] == r.RESULTS:
        is_listed = _place(quest, simulation) < r.MAX_LISTED
        simulation["outcome"] = Outcome.FOUND.value if is_listed else Outcome.NOT_LISTED.value
    elif dialogue["reply"]["kind"] == r.FAREWELL:
        simulation["outcome"] = Outcome.USER_LEFT.value
    else:
        hear(quest.soft, dialogue, index, sets, simulation["heard"])


@routine
def reward_at(settings: Record, place: int) -> float:
    """What a list earns if the wanted row has this place in it."""
    if place < r.MAX_LISTED:
        return settings["success_reward"] * (1 - place / r.MAX_LISTED)
    return settings["failure_reward"]


@routine
def reward(quest: Quest, simulation: Record, settings: Record) -> float:
    """The cost of a turn, or at the end the reward for the wanted row's rank."""
    if simulation["outcome"] == Outcome.RUNNING.value:
        return settings["turn_reward"]
    return reward_at(settings, _place(quest, simulation))
