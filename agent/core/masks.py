"""Which of the agent's moves are allowed. The guarantees rest on this mask."""

from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import Index
from . import records as r
from .beliefs import is_doubtful
from .tasks import has_details, is_described, is_missing

_MOST_REQUESTS = 3  # for one column; a detail is asked for until it is given
_MOST_REQMORES = 6


@routine
def _nothing_to_check(dialogue: Record, index: Index) -> bool:
    """Whether the user has affirmed the whole conflict, or has been told of it and said nothing new."""
    heard, doubtful = dialogue["heard"], False
    for place in range(dialogue["belief_count"]):
        doubtful |= dialogue["beliefs"][place]["conflict"] > 0 and is_doubtful(
            dialogue["beliefs"][place], index
        )
    insists = heard[r.DENY] | heard[r.ALTERNATIVES] | heard[r.BROWSE]
    return not doubtful or (dialogue["reply"]["kind"] == r.NOMATCH and insists > heard[r.INFORM])


@routine
def _has_proposed(dialogue: Record, index: Index) -> bool:
    """On a schedule, the first question for a contact detail names a time."""
    has_asked = dialogue["tasks"][0]["offers"] > 0
    for slot in range(index.ranks.shape[1], len(index.slots)):
        has_asked |= index.slots[slot]["contact"] > 0 and dialogue["slots"][slot]["asked"] > 0
    return has_asked


@routine
def write_mask(dialogue: Record, index: Index, number: int, mask: Array) -> None:
    """Set an open task's allowed actions in its cleared block of the mask. At least one always is."""
    task, heard, plan = dialogue["tasks"][number], dialogue["heard"], index.plan[0]
    on_task = r.SLOT_MOVES * plan["width"] - r.OFFER
    found = task["matches"] > 0
    if heard[r.BYE] or (task["booked"] and (heard[r.THANKS] or heard[r.DENY])):
        mask[on_task + r.FAREWELL] = True
    elif task["booked"]:
        mask[on_task + r.REQMORE] = True
    elif task["impossible"] and _nothing_to_check(dialogue, index):
        mask[on_task + r.NOMATCH] = True
    elif found and task["wants_list"]:
        mask[on_task + r.RESULTS] = True
    else:
        free = not (found and task["wants_offer"])  # otherwise only what is missing may delay the offer
        is_ready = found and is_described(dialogue, index, number)
        # On a schedule, what a booking needs comes first, then any other wishes, and then a proposal.
        may_ask = not plan["scheduled"] or (is_ready and not _has_proposed(dialogue, index))
        may_ask_when, may_ask_who = may_ask and task["prefer_slot"] < index.ranks.shape[1], is_ready
        for place in range(plan["sizes"][number]):
            slot = plan["views"][number, place]
            column, state = index.slots[slot], dialogue["slots"][slot]
            if not (column["askable"] | state["held"] | state["lost"]):
                continue
            missing = column["detail"] | column["required"] > 0 and is_missing(dialogue, index, slot)
            missing &= (may_ask_who or not column["contact"]) and (found or not plan["scheduled"])
            may_ask_who &= not (missing and column["contact"])  # they are asked for in the owner's order
            # Bit operators, because branches on these are hard for the processor to predict.
            untouched = (state["held"] | state["dontcare"] | state["asked_about"] | state["kept"]) == 0
            is_lost = (
                state["lost"] | state["doubtful"] * (not plan["scheduled"]) > 0
            )  # there it only confirms
            is_open = is_lost | (
                (column["askable"] > column["detail"] | column["required"])
                & untouched
                & (may_ask if slot < index.ranks.shape[1] else may_ask_when)
            )
            mask[r.SLOT_MOVES * place + r.REQUEST] = missing | (
                free & is_open & (state["asked"] < _MOST_REQUESTS)
            )
            mask[r.SLOT_MOVES * place + r.CONFIRM] = free & (state["doubtful"] > 0)
        mask[on_task + r.OFFER] = is_ready and has_details(dialogue, index, number)
        mask[on_task + r.NOMATCH] = task["impossible"]
        may_ask = not (plan["scheduled"] and dialogue["turn"] + dialogue["belief_count"])
        may_ask &= free and not task["nothing_more"]
        mask[on_task + r.REQMORE] = may_ask and task["reqmores"] < _MOST_REQMORES
