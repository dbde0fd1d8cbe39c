"""The compiled loop: agent, user, channel and judge take their turns in a batch of dialogues.

A step has two halves, so that a user written in Python can speak between them. The built-in user speaks
in the loop, and both halves run in one pass. `soft` and `quest` are None unless the task is to find a row.
"""

from ..agent.core import records as r
from ..agent.core.belief_tracker import begin
from ..agent.core.booking import refuse
from ..agent.core.moves import book
from ..agent.core.step import hear, make_move, observe
from ..kb.compiled import Array, Record, either, kernel, routine
from ..kb.index.arrays import Index
from ..kb.index.exact_lookup import NO_ROW
from ..kb.index.memory import busy_offsets, prefetch
from ..kb.queries.likelihood import Soft
from ..kb.schedule.free_times import refuse_start
from . import judge
from .chance import below, happens, seed_stream, uniform
from .error_channel import hear_as_measured, transmit
from .records import MOVE, SIMULATION, START, WAIT, WASTE, Outcome, Quest, World
from .settings import TRAIT_COUNT
from .users import agenda_user, seeker
from .users.steering import ANY_ORDER

# Which parts of the step to run.
CHOOSE_DUTY, AGENT_HALF, BUILT_IN_USER, USER_HALF, ERROR_CHANNEL = 1, 2, 4, 8, 16
_BUSY_OFFSETS = busy_offsets(SIMULATION)


@routine
def _start(simulation: Record, world: World, index: Index) -> None:
    """Begin this copy's next dialogue: draw its goal, its user's traits and its channel."""
    person, settings = simulation["user"], world.settings[0]
    simulation["number"] += settings["copies"]
    seed_stream(simulation, settings["seed"])
    simulation["turns"] = simulation["evidence"]["refused_count"] = 0
    if index.plan[0]["scheduled"]:
        simulation["evidence"]["query"]["refused_count"] = 0
    simulation["outcome"] = Outcome.RUNNING.value
    simulation["evidence"]["shown_row"] = NO_ROW
    simulation["goal_number"] = below(simulation, len(world.goals))
    person["goal"] = world.goals[simulation["goal_number"]]
    for trait in range(TRAIT_COUNT):
        low, high = settings["traits"][trait, 0], settings["traits"][trait, 1]
        person["traits"]["all"][trait] = low + (high - low) * uniform(simulation)
    person["fed_up"], person["scored"] = 0, not happens(simulation, settings["unscored"])
    if settings["share"] > 0 and happens(simulation, settings["share"]):
        hear_as_measured(simulation, settings)
    for slot in range(index.plan[0]["slot_count"]):
        person["answered"][slot], person["off_topic"][slot], simulation["mistakes"][slot] = 0, 0, r.NO_TOKEN
    person["priority"], person["topic"], person["fallback"] = ANY_ORDER, ANY_ORDER, r.NO_TOKEN
    begin(simulation["dialogue"], index)


@routine
def _deliver(simulation: Record, world: World, index: Index, sets: Array) -> None:
    """Let the agent hear the user, carry out a booking, and judge the dialogue if it is over."""
    dialogue, evidence, goal = simulation["dialogue"], simulation["evidence"], simulation["user"]["goal"]
    reply = dialogue["reply"]
    if reply["kind"] == r.OFFER:
        evidence["shown_row"] = reply["standing"][reply["task"]]
    hear(None, dialogue, index, sets, simulation["heard"])
    if dialogue["accepted"] and happens(simulation, world.settings[0]["refusal"]):
        task = below(simulation, len(index.task_rows)) if len(index.task_rows) > 1 else 0
        if index.plan[0]["scheduled"]:
            refuse_start(evidence["query"], reply["proposal"]["start"])
        else:
            evidence["refused"][evidence["refused_count"] % r.MAX_REFUSED] = reply["standing"][task]
            evidence["refused_count"] += 1
        refuse(dialogue, index, sets, 1 << task)
    if dialogue["accepted"]:
        book(dialogue, index)
        simulation["outcome"] = judge.judge_booking(goal, evidence, reply, index, sets)
    elif dialogue["heard"][r.BYE] and simulation["turns"]:
        simulation["outcome"] = judge.judge_leaving(simulation["user"], evidence, reply, index, sets)


@routine
def _are_actions(actions: Array, masks: Array) -> bool:
    """Whether every action is within the action space."""
    bad = 0
    for action in actions:
        bad += not 0 <= action < masks.shape[1]
    return not bad


@routine
def _choose_duty(simulation: Record, settings: Record, is_allowed: bool) -> None:
    """Decide whether this copy moves, wastes a turn on a masked action, starts anew or waits."""
    if simulation["outcome"] == Outcome.RUNNING.value:
        simulation["duty"] = MOVE if is_allowed else WASTE
    else:
        simulation["duty"] = START if settings["autoreset"] else WAIT


@routine
def _show(
    simulation: Record, soft: Soft | None, index: Index, sets: Array, observation: Array, mask: Array
) -> None:
    """Write what the policy sees."""
    for fact in range(len(observation)):
        observation[fact] = 0
    for action in range(len(mask)):
        mask[action] = False
    if simulation["outcome"] == Outcome.RUNNING.value:
        observe(soft, simulation["dialogue"], index, sets, observation, mask)
    else:
        mask[len(mask) - 1] = True  # some libraries read an all-False mask as "anything"


@routine
def _show_each_turn(
    simulation: Record, index: Index, sets: Array, place: int, view: Array, mask: Array
) -> None:
    """A booking's observation, which is always made anew."""
    _show(simulation, None, index, sets, view, mask)


@routine
def _show_if_new(
    quest: Quest, simulation: Record, index: Index, sets: Array, place: int, view: Array, mask: Array
) -> None:
    """A soft lookup costs too much to repeat for a dialogue in which nothing was said."""
    if simulation["duty"] <= MOVE or simulation["outcome"] != Outcome.RUNNING.value:
        _show(simulation, quest.soft, index, sets, quest.views[place], mask)
    for fact in range(len(view)):
        view[fact] = quest.views[place, fact]


_speak = either(agenda_user.speak, seeker.speak)
_hand_over = either(_deliver, seeker.deliver)
_reward = either(judge.reward, seeker.reward)
_update_view = either(_show_each_turn, _show_if_new)


@kernel
def advance(
    simulations: Array, actions: Array, masks: Array, observations: Array, rewards: Array, outcomes: Array,
    world: World, index: Index, sets: Array, parts: int, soft: Soft | None, quest: Quest | None,
) -> bool:  # fmt: skip
    """Run `parts` of a step. `masks` holds the last masks and gets the next. False means a bad action."""
    settings, last = world.settings[0], len(simulations) - 1
    if not _are_actions(actions, masks):
        return False
    for place in range(len(simulations)):
        simulation = simulations[place]
        for offset in _BUSY_OFFSETS:
            prefetch(simulations[min(place + 1, last)], offset)
        if parts & CHOOSE_DUTY:
            _choose_duty(simulation, settings, masks[place, actions[place]])
        duty = simulation["duty"]
        is_a_turn = duty == MOVE or duty == WASTE
        if parts & AGENT_HALF:
            simulation["turns"] += is_a_turn
            if duty == START:
                _start(simulation, world, index)
            elif duty == MOVE:
                make_move(soft, simulation["dialogue"], index, sets, actions[place])
            elif duty == WASTE:
                simulation["dialogue"]["turn"] += 1
            if duty <= MOVE and parts & BUILT_IN_USER:
                _speak(quest, simulation, world, index)
        if not parts & USER_HALF:
            continue
        if duty <= MOVE:
            if parts & ERROR_CHANNEL:
                transmit(simulation, index.terms, world.confusions)
            _hand_over(quest, simulation, world, index, sets)
        is_running = simulation["outcome"] == Outcome.RUNNING.value
        if is_a_turn and is_running and simulation["turns"] >= settings["turn_limit"]:
            simulation["outcome"] = Outcome.TURN_LIMIT.value
        rewards[place] = _reward(quest, simulation, settings) if is_a_turn else 0
        outcomes[place] = simulation["outcome"]
        _update_view(quest, simulation, index, sets, place, observations[place], masks[place])
    return True


@kernel
def mark_satisfiable(goals: Array, evidence: Array, index: Index, sets: Array, satisfiable: Array) -> None:
    """For each goal, whether some row meets it."""
    for place in range(len(goals)):
        satisfiable[place] = judge.can_be_met(goals[place], evidence[0], index, sets)
