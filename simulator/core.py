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
from .chance import below, happens, seed_stream, uniform
from .channel import transmit
from .judge import can_be_met, judge_booking, judge_leaving, reward
from .records import Outcome, Step, World
from .settings import TRAIT_COUNT
from .user import open_dialogue, respond

# What a dialogue does in a step.
START, MOVE, WASTE, WAIT = range(4)
# Which parts of the step to run.
AGENT_HALF, BUILT_IN_USER, USER_HALF = 1, 2, 4


@routine
def _start(simulation: Record, world: World, slot_count: int, seed: int) -> None:
    seed_stream(simulation, seed)
    user, settings = simulation["user"], world.settings[0]
    simulation["turns"] = simulation["evidence"]["refused_count"] = 0
    simulation["outcome"] = Outcome.RUNNING.value
    simulation["evidence"]["shown_row"] = NO_ROW
    simulation["goal_number"] = below(simulation, len(world.goals))
    user["goal"] = world.goals[simulation["goal_number"]]
    for trait in range(TRAIT_COUNT):
        low, high = settings["traits"][trait, 0], settings["traits"][trait, 1]
        user["traits"]["all"][trait] = low + (high - low) * uniform(simulation)
    user["scored"] = not happens(simulation, settings["unscored"])
    for slot in range(slot_count):
        user["answered"][slot], simulation["mistakes"][slot] = 0, r.NO_TOKEN
    begin(simulation["dialogue"], slot_count)


@routine
def _deliver(simulation: Record, world: World, index: Index, sets: Array) -> None:
    """Let the agent hear the user, carry out a booking, and judge the dialogue if it is over."""
    dialogue, evidence, goal = simulation["dialogue"], simulation["evidence"], simulation["user"]["goal"]
    if dialogue["reply"]["kind"] == r.OFFER:
        evidence["shown_row"] = dialogue["reply"]["row"]
    transmit(simulation, index.terms, world.confusions)
    hear(dialogue, index, sets, simulation["heard"])
    if dialogue["accepted"] and happens(simulation, world.settings[0]["refusal"]):
        evidence["refused"][evidence["refused_count"] % r.MAX_REFUSED] = evidence["shown_row"]
        evidence["refused_count"] += 1
        refuse(dialogue, index, sets)
    if dialogue["accepted"]:
        book(dialogue, index)
        simulation["outcome"] = judge_booking(goal, evidence, dialogue["reply"], index, sets)
    elif dialogue["heard"][r.BYE] and simulation["turns"]:
        simulation["outcome"] = judge_leaving(goal, evidence, dialogue["reply"], index, sets)


@kernel
def advance(
    simulations: Array, tasks: Array, actions: Array, step: Step, world: World, index: Index, sets: Array,
    slot_count: int, seed: int, parts: int,
) -> None:  # fmt: skip
    """Take each dialogue through its task for this step, and fill `step`, whose arrays come cleared."""
    settings = world.settings[0]
    for place in range(len(simulations)):
        simulation, task = simulations[place], tasks[place]
        if parts & AGENT_HALF and task == START:
            _start(simulation, world, slot_count, seed)
            if parts & BUILT_IN_USER:
                open_dialogue(simulation, index.terms)
        elif parts & AGENT_HALF and task == MOVE:
            simulation["turns"] += 1
            make_move(simulation["dialogue"], index, sets, actions[place])
            if parts & BUILT_IN_USER:
                respond(simulation, index)
        elif parts & AGENT_HALF and task == WASTE:
            simulation["turns"] += 1
            simulation["dialogue"]["turn"] += 1
        if not parts & USER_HALF:
            continue
        if task == START or task == MOVE:
            _deliver(simulation, world, index, sets)
        if task == MOVE or task == WASTE:
            if simulation["outcome"] == Outcome.RUNNING.value and simulation["turns"] >= settings["turn_limit"]:
                simulation["outcome"] = Outcome.TURN_LIMIT.value
            step.rewards[place] = reward(settings, simulation["outcome"])
        step.outcomes[place] = simulation["outcome"]
        if simulation["outcome"] == Outcome.RUNNING.value:
            observe(simulation["dialogue"], index, step.observations[place], step.masks[place])
        else:
            step.masks[place, step.masks.shape[1] - 1] = True  # an all-False mask would mean "anything" to some


@kernel
def mark_satisfiable(goals: Array, evidence: Array, index: Index, sets: Array, satisfiable: Array) -> None:
    for place in range(len(goals)):
        satisfiable[place] = can_be_met(goals[place], evidence[0], index, sets)
