"""Narrowing the policy's mask, where what a customer has just said rules some allowed moves out."""

from collections.abc import Sequence

import numpy as np

from ...kb.search import common_values
from .. import acts as a
from ..core import records as r
from ..core.beliefs import SURE
from ..state import State
from .changing import moving


def task_action(state: State, masks: np.ndarray, move: int) -> int:
    """Of a move on the task under discussion."""
    block = masks.shape[1] // len(state.terms.domain.tasks)
    return block * (state.focus + 1) - r.TASK_MOVES + move - r.OFFER


def only(masks: np.ndarray, action: int) -> np.ndarray:
    return np.arange(masks.shape[1])[None] == action


def opening(state: State, masks: np.ndarray) -> np.ndarray:
    """Whoever has only said hello is asked what they want, whatever the policy would like to know."""
    action = task_action(state, masks, r.REQMORE)
    is_start = not (state.dialogues["turn"][0] or moving(state.aftersales)) and masks[0, action]
    return only(masks, action) if is_start else masks


def after_typing(state: State, masks: np.ndarray) -> np.ndarray:
    return _for_the_one_row(state, _on_the_conflict(state, _without_repeats(state, masks)))


def _without_repeats(state: State, masks: np.ndarray) -> np.ndarray:
    """A value that was typed and surely read may be checked, but is not asked for again."""
    dialogue, masks = state.dialogues[0], masks.copy()
    beliefs, plan = dialogue["beliefs"][: dialogue["belief_count"]], state.terms.index.plan[0]
    sure = beliefs["slot"][(beliefs["held"] > 0) & (beliefs["weight"] >= SURE)].tolist()
    for task, block in enumerate(masks.reshape(len(state.terms.domain.tasks), -1)):
        for place, slot in enumerate(plan["views"][task, : plan["sizes"][task]].tolist()):
            if slot in sure and block[r.SLOT_MOVES * place + r.CONFIRM]:
                block[r.SLOT_MOVES * place + r.REQUEST] = False
    return masks


def vague_slot(acts: Sequence[a.UserAct], state: State) -> int | None:
    """A required column that the user has named only in part, as "a cut" names several services."""
    domain = state.terms.domain
    for act in (act for act in acts if isinstance(act, a.Inform) and act.op in ("=", "contains")):
        if domain.diary and act.slot in domain.searchable and domain.slots[act.slot].required:
            wishes = [wish for wish in state.constraints if wish.slot in domain.searchable]
            is_one_value = (
                domain.slots[act.slot].type == "list" or not common_values(domain, act.slot, wishes)[1:]
            )
            if not is_one_value and not a.has(acts, a.Pick | a.Prefer):
                return domain.number(act.slot)
    return None


def _on_the_conflict(state: State, masks: np.ndarray) -> np.ndarray:
    """While no row meets the wishes, it only checks those that clash. Any other answer would be wasted."""
    dialogue = state.dialogues[0]
    if not _is_plain(state) or dialogue["tasks"]["matches"][0]:
        return masks
    beliefs, kept = dialogue["beliefs"][: dialogue["belief_count"]], np.zeros_like(masks)
    clashing = beliefs["slot"][(beliefs["held"] > 0) & (beliefs["conflict"] > 0)].astype(int)
    kept[0, [*(r.SLOT_MOVES * clashing + r.CONFIRM), task_action(state, masks, r.NOMATCH)]] = True
    return masks & kept if (masks & kept).any() else masks


def _for_the_one_row(state: State, masks: np.ndarray) -> np.ndarray:
    """With one match, no answer about a column could narrow the search."""
    domain, kept = state.terms.domain, masks.copy()
    if not _is_plain(state) or state.dialogues["tasks"]["matches"][0, 0] != 1:
        return masks
    for name in (name for name in domain.searchable if not domain.slots[name].required):
        kept[0, r.SLOT_MOVES * domain.number(name) + r.REQUEST] = False
    return kept if kept.any() else masks


def _is_plain(state: State) -> bool:
    domain = state.terms.domain
    return not (domain.is_composite or domain.task.finds or domain.diary)
