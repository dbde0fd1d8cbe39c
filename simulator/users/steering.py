"""How a user steers among several tasks (Peng et al. 2017).

Type A takes them in any order, and now and then jumps to another. Type B wants the first task done first and
type C the last. These two have a first choice for one slot, and fall back if nothing matches it.
"""

from ...agent.core import records as r
from ...agent.core.tasks import all_tasks, first_task, owns
from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import NO_SLOT
from ..chance import below, happens
from .agenda import append_act, volunteer

ANY_ORDER = -1
_JUMPS = 0.05  # of type A's answers
_MOST_INSISTING = 2


@routine
def swap_want(goal: Record, terms: Array, token: int) -> int:
    """Put a want in place of the goal's for the same slot. Returns the one that was there, if any."""
    for place in range(goal["want_count"]):
        old = goal["wants"][place] + 0
        if terms[old]["slot"] == terms[token]["slot"]:
            goal["wants"][place] = token
            return old
    return r.NO_TOKEN


@routine
def take_a_stand(simulation: Record, index: Index, user_type: int) -> None:
    """Become a user of a type from 1 to 3, or for 0 of any."""
    user, kind = simulation["user"], user_type - 1 if user_type else below(simulation, 3)
    user["priority"] = ANY_ORDER if kind == 0 else 0 if kind == 1 else len(index.task_rows) - 1
    user["agreed"] = user["insisted"] = 0
    if kind and user["goal"]["first_choices"][user["priority"]] != r.NO_TOKEN:
        user["fallback"] = swap_want(
            user["goal"], index.terms, user["goal"]["first_choices"][user["priority"]]
        )


@routine
def attend_to(simulation: Record, index: Index, task: int) -> None:
    """Bring a task's items to the top of the agenda. The user volunteers no others."""
    user = simulation["user"]
    if user["topic"] == task:
        return
    user["topic"], acts, spare = task, user["agenda"]["acts"], user["agenda"]["count"]
    for slot in range(index.plan[0]["slot_count"]):
        user["off_topic"][slot] = not owns(index, task, slot)
    for place in range(1, spare):
        acts[spare] = acts[place]
        while place and user["off_topic"][acts[spare]["slot"]] > user["off_topic"][acts[place - 1]["slot"]]:
            acts[place] = acts[place - 1]
            place -= 1
        acts[place] = acts[spare]


@routine
def steers(simulation: Record, index: Index) -> bool:
    """Turn to another task in place of answering, if the user wants to. Returns whether they did."""
    user, reply, wanted = simulation["user"], simulation["dialogue"]["reply"], ANY_ORDER
    others = all_tasks(index) & ~user["agreed"] & ~reply["covers"]
    is_free = reply["kind"] == r.REQUEST or reply["kind"] == r.REQMORE
    if user["priority"] == ANY_ORDER:
        wanted = first_task(others) if others and is_free and happens(simulation, _JUMPS) else ANY_ORDER
    elif others >> user["priority"] & 1 and (is_free or reply["kind"] == r.OFFER):
        is_shared = reply["kind"] == r.REQUEST and owns(index, user["priority"], reply["slot"])
        if not is_shared and user["insisted"] < _MOST_INSISTING:
            wanted, user["insisted"] = user["priority"], user["insisted"] + 1
            user["traits"]["patience"] -= user["traits"]["irritation"]
    attend_to(simulation, index, reply["task"] if wanted == ANY_ORDER else wanted)
    if wanted != ANY_ORDER:
        append_act(simulation["said"], r.SWITCH, NO_SLOT, wanted)
        volunteer(simulation)
    return wanted != ANY_ORDER
