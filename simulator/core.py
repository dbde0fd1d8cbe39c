"""The compiled loop: agent, user, channel and judge take their turns in a batch of dialogues.

A step has two halves, so that a user written in Python can speak between them. The built-in user speaks
in the loop, and both halves run in one pass.
"""

from ..agent import records as r
from ..agent.moves import book, make_move
from ..agent.observation import observe
from ..agent.tracker import begin, hear, refuse
from ..kb.compiled import Array, Record, kernel, routine
from ..kb.index import Index
from ..kb.lookup import NO_ROW
from ..kb.memory import busy_offsets, prefetch
from .chance import below, happens, seed_stream, uniform
from .channel import hear_as_measured, transmit
from .judge import can_be_met, judge_booking, judge_leaving, reward
from .records import SIMULATION, Outcome, World
from .settings import TRAIT_COUNT
from .steering import ANY_ORDER, take_a_stand
from .user import open_dialogue, respond

# What a dialogue does in a step.
START, MOVE, WASTE, WAIT = range(4)
# Which parts of the step to run.
CHOOSE_TASK, AGENT_HALF, BUILT_IN_USER, USER_HALF, ERROR_CHANNEL = 1, 2, 4, 8, 16
_BUSY_OFFSETS = busy_offsets(SIMULATION)


@routine
def start(simulation: Record, world: World, index: Index) -> None:
    user, settings = simulation["user"], world.settings[0]
    simulation["number"] += settings["copies"]
    seed_stream(simulation, settings["seed"])
    simulation["turns"] = simulation["evidence"]["refused_count"] = 0
    simulation["outcome"] = Outcome.RUNNING.value
    simulation["evidence"]["shown_row"] = NO_ROW
    simulation["goal_number"] = below(simulation, len(world.goals))
    user["goal"] = world.goals[simulation["goal_number"]]
    for trait in range(TRAIT_COUNT):
        low, high = settings["traits"][trait, 0], settings["traits"][trait, 1]
        user["traits"]["all"][trait] = low + (high - low) * uniform(simulation)
    user["scored"] = not happens(simulation, settings["unscored"])
    if settings["share"] > 0 and happens(simulation, settings["share"]):
        hear_as_measured(simulation, settings)
    for slot in range(index.plan[0]["slot_count"]):
        user["answered"][slot], user["off_topic"][slot], simulation["mistakes"][slot] = 0, 0, r.NO_TOKEN
    user["priority"], user["topic"], user["fallback"] = ANY_ORDER, ANY_ORDER, r.NO_TOKEN
    begin(simulation["dialogue"], index)


@routine
def _deliver(simulation: Record, world: World, index: Index, sets: Array) -> None:
    """Let the agent hear the user, carry out a booking, and judge the dialogue if it is over."""
    dialogue, evidence, goal = simulation["dialogue"], simulation["evidence"], simulation["user"]["goal"]
    reply = dialogue["reply"]
    if reply["kind"] == r.OFFER:
        evidence["shown_row"] = reply["standing"][reply["task"]]
    hear(dialogue, index, sets, simulation["heard"])
    if dialogue["accepted"] and happens(simulation, world.settings[0]["refusal"]):
        task = below(simulation, len(index.task_rows)) if len(index.task_rows) > 1 else 0
        evidence["refused"][evidence["refused_count"] % r.MAX_REFUSED] = reply["standing"][task]
        evidence["refused_count"] += 1
        refuse(dialogue, index, sets, 1 << task)
    if dialogue["accepted"]:
        book(dialogue, index)
        simulation["outcome"] = judge_booking(goal, evidence, reply, index, sets)
    elif dialogue["heard"][r.BYE] and simulation["turns"]:
        simulation["outcome"] = judge_leaving(goal, evidence, reply, index, sets)


@routine
def _let_agent_act(
    simulation: Record, world: World, index: Index, sets: Array, action: int, built_in: bool
) -> None:
    if simulation["task"] == START:
        start(simulation, world, index)
        if built_in and len(index.task_rows) > 1:
            take_a_stand(simulation, index, world.settings[0]["user_type"])
        if built_in:
            open_dialogue(simulation, index)
    elif simulation["task"] == MOVE:
        simulation["turns"] += 1
        make_move(simulation["dialogue"], index, sets, action)
        if built_in:
            respond(simulation, index)
    elif simulation["task"] == WASTE:
        simulation["turns"] += 1
        simulation["dialogue"]["turn"] += 1


@routine
def are_actions(actions: Array, masks: Array) -> bool:
    bad = 0
    for action in actions:
        bad += not 0 <= action < masks.shape[1]
    return not bad


@routine
def choose_task(simulation: Record, settings: Record, is_allowed: bool) -> None:
    if simulation["outcome"] == Outcome.RUNNING.value:
        simulation["task"] = MOVE if is_allowed else WASTE
    else:
        simulation["task"] = START if settings["autoreset"] else WAIT


@routine
def clear_view(simulation: Record, observation: Array, mask: Array) -> bool:
    """Clear what the policy sees. Returns whether the dialogue goes on."""
    for fact in range(len(observation)):
        observation[fact] = 0
    for action in range(len(mask)):
        mask[action] = False
    goes_on = simulation["outcome"] == Outcome.RUNNING.value
    mask[len(mask) - 1] = not goes_on  # some libraries read an all-False mask as "anything"
    return goes_on


@kernel
def advance(
    simulations: Array, actions: Array, masks: Array, observations: Array, rewards: Array, outcomes: Array,
    world: World, index: Index, sets: Array, parts: int,
) -> bool:  # fmt: skip
    """Run `parts` of a step. `masks` holds the last masks and gets the next. False means a bad action."""
    settings, last = world.settings[0], len(simulations) - 1
    if not are_actions(actions, masks):
        return False
    for place in range(len(simulations)):
        simulation = simulations[place]
        for offset in _BUSY_OFFSETS:
            prefetch(simulations[min(place + 1, last)], offset)
        if parts & CHOOSE_TASK:
            choose_task(simulation, settings, masks[place, actions[place]])
        if parts & AGENT_HALF:
            _let_agent_act(simulation, world, index, sets, actions[place], parts & BUILT_IN_USER > 0)
        if not parts & USER_HALF:
            continue
        if simulation["task"] <= MOVE:
            if parts & ERROR_CHANNEL:
                transmit(simulation, index.terms, world.confusions)
            _deliver(simulation, world, index, sets)
        rewards[place] = 0
        if simulation["task"] == MOVE or simulation["task"] == WASTE:
            if (
                simulation["outcome"] == Outcome.RUNNING.value
                and simulation["turns"] >= settings["turn_limit"]
            ):
                simulation["outcome"] = Outcome.TURN_LIMIT.value
            rewards[place] = reward(settings, simulation["outcome"])
        outcomes[place] = simulation["outcome"]
        if clear_view(simulation, observations[place], masks[place]):
            observe(simulation["dialogue"], index, observations[place], masks[place])
    return True


@kernel
def mark_satisfiable(goals: Array, evidence: Array, index: Index, sets: Array, satisfiable: Array) -> None:
    for place in range(len(goals)):
        satisfiable[place] = can_be_met(goals[place], evidence[0], index, sets)
