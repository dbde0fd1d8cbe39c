"""The user who seeks one row (Dhingra et al. 2017), the rank reward, and the compiled loop around them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from ..agent import finding
from ..agent import records as r
from ..agent.finding import Soft
from ..agent.observation import sizes
from ..kb.compiled import Array, Record, kernel, routine
from ..kb.constraints import Split
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.index import Index
from . import core
from .agenda import append_act, say
from .chance import below
from .channel import transmit
from .memories import SeekerPool, seeker_pool
from .records import Outcome, World
from .settings import Seekers, Settings, Traits

_OWN_SETTINGS = ("turn_limit", "success_reward", "failure_reward", "turn_reward")
# Seekers type, and their memory is at fault more often than the channel.
_USUAL_TRAITS = {"noise": (0, 0.15), "confidence": (0.7, 0.85)}


class Quest(NamedTuple):
    targets: Array  # [goals] the row
    sayings: Array  # [goals, slots, sayings, 2] a token, or two for a range; NO_TOKEN if it is not known
    soft: Soft
    views: Array  # [copies, facts] the last observations, which save a lookup where nothing was said


class Seeking:
    """What an env needs for a find task. `is_shared` is False if the env will add terms to its pool."""

    def __init__(
        self, domain: Domain, split: Split, settings: Settings, copies: int, is_shared: bool
    ) -> None:
        for name in _OWN_SETTINGS:
            if getattr(settings, name) != getattr(Settings(), name):
                raise InputError(f"a find task has its own {name}; give it under `finding`")
        seekers, traits = settings.finding or Seekers(), settings.traits
        usual = {n: ends for n, ends in _USUAL_TRAITS.items() if getattr(traits, n) == getattr(Traits(), n)}
        own = {name: getattr(seekers, name) for name in _OWN_SETTINGS}
        self.settings = replace(settings, traits=replace(traits, **usual), **own)
        self.pool = (seeker_pool if is_shared else SeekerPool)(domain, split, seekers)
        listed = range(r.MAX_LISTED)
        self._by_place = np.array([_rank_reward(own, listed, len(listed), row)[1] for row in (*listed, -1)])
        self._work = self.pool.table.workspace()
        self._views = np.zeros((copies, sizes(domain.index)[0]), np.float32)

    def reward(self, goal: int, rows: Sequence[int]) -> float:
        """What the user with this goal would pay for a list."""
        target = self.pool.targets[goal]
        return float(self._by_place[rows.index(target) if target in rows else r.MAX_LISTED])

    def rewards_now(self, simulations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each copy, whether a list would hold the user's row now, and what it would earn."""
        best = simulations["dialogue"]["sample"][:, : min(r.MAX_LISTED, len(self.pool.table))]
        is_target = best == self.pool.targets[simulations["goal_number"], None]
        places = np.where(is_target.any(1), is_target.argmax(1), r.MAX_LISTED)
        return places < r.MAX_LISTED, self._by_place[places]

    @property
    def arguments(self) -> tuple[Any, ...]:
        """Those that `advance` takes beyond `core.advance`'s."""
        soft = Soft(self.pool.table.cells, self._work, self.pool.clues.records)
        return (Quest(self.pool.targets, self.pool.sayings, soft, self._views),)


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
def _speak(simulation: Record, sayings: Array) -> None:
    reply = simulation["dialogue"]["reply"]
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
def _rank_reward(settings: Record, rows: Array, count: int, target: int) -> tuple[int, float]:
    """The outcome of a list, and its reward."""
    for place in range(count):
        if rows[place] == target:
            return Outcome.FOUND.value, settings["success_reward"] * (1 - place / r.MAX_LISTED)
    return Outcome.NOT_LISTED.value, settings["failure_reward"]


@routine
def _judge(simulation: Record, settings: Record, target: int) -> tuple[int, float]:
    reply = simulation["dialogue"]["reply"]
    if simulation["task"] == core.MOVE and reply["kind"] == r.RESULTS:
        return _rank_reward(settings, reply["rows"], reply["row_count"], target)
    if simulation["task"] == core.MOVE and reply["kind"] == r.FAREWELL:
        return Outcome.USER_LEFT.value, settings["failure_reward"]
    if simulation["turns"] >= settings["turn_limit"]:
        return Outcome.TURN_LIMIT.value, settings["failure_reward"]
    return Outcome.RUNNING.value, settings["turn_reward"]


@kernel
def advance(
    simulations: Array, actions: Array, masks: Array, observations: Array, rewards: Array, outcomes: Array,
    world: World, index: Index, sets: Array, parts: int, quest: Quest,
) -> bool:  # fmt: skip
    """As `core.advance`, for a find task."""
    settings = world.settings[0]
    if not core.are_actions(actions, masks):
        return False
    for place in range(len(simulations)):
        simulation, dialogue = simulations[place], simulations[place]["dialogue"]
        if parts & core.CHOOSE_TASK:
            core.choose_task(simulation, settings, masks[place, actions[place]])
        task = simulation["task"]
        if parts & core.AGENT_HALF:
            if task == core.START:
                core.start(simulation, world, index)
            elif task == core.MOVE:
                finding.move(dialogue, index, actions[place])
            simulation["turns"] += task == core.MOVE or task == core.WASTE
            if task <= core.MOVE and parts & core.BUILT_IN_USER:
                _speak(simulation, quest.sayings[simulation["goal_number"]])
        if not parts & core.USER_HALF:
            continue
        rewards[place] = 0
        if task == core.MOVE or task == core.WASTE:
            target = quest.targets[simulation["goal_number"]]
            simulation["outcome"], rewards[place] = _judge(simulation, settings, target)
        if task <= core.MOVE and parts & core.ERROR_CHANNEL:
            transmit(simulation, index.terms, world.confusions)
        outcomes[place] = simulation["outcome"]
        view, is_new = quest.views[place], task <= core.MOVE or outcomes[place] != Outcome.RUNNING.value
        if is_new and core.clear_view(simulation, view, masks[place]):
            finding.listen(dialogue, index, simulation["heard"])
            finding.observe(dialogue, index, sets, quest.soft, view, masks[place])
        for fact in range(len(view)):
            observations[place, fact] = view[fact]
    return True
