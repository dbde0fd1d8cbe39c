"""The tracker's candidates for each slot: adding one, and which older ones it pushes aside."""

import numpy as np

from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import ABOVE, ALL, AT_LEAST, AT_MOST, BELOW, IS, NOT, Index
from .records import BELIEF, CONFIRM, MAX_BELIEFS, NO_CONFIDENCE, PRESSED

USUAL_CONFIDENCE = 0.7  # the weight of a value that came without one
RIVAL_SHARE = 0.6  # of its weight, that a value keeps when another pushes it aside
_LEAST_RIVAL_WEIGHT, SURE = 0.25, 0.88
_BLANK = np.zeros(1, BELIEF)


@routine
def is_grounded(belief: Record) -> bool:
    """Whether the user stands by it, so that "nothing matches" may rest on it."""
    return bool(belief["affirmed"] or belief["repeated"])


@routine
def is_doubtful(belief: Record, index: Index) -> bool:
    """Whether it is worth a check. On a schedule a proposal reads all back, so a sure hearing needs none."""
    return not (belief["affirmed"] or (index.plan[0]["scheduled"] and belief["weight"] >= SURE))


@routine
def bumped(count: int) -> int:
    """One more, but never past what a byte holds."""
    return min(count, 254) + 1


@routine
def _is_range(op: int) -> bool:
    """Whether the operator is a lower or an upper bound."""
    return BELOW <= op <= AT_LEAST


@routine
def _shared_values(parts: Array, new: Record, old: Record) -> int:
    """How many of the old term's values the new one has too."""
    shared = 0
    for place in range(old["first_part"], old["stop_part"]):
        for other in range(new["first_part"], new["stop_part"]):
            if parts[place]["value"] == parts[other]["value"]:
                shared += 1
                break
    return shared


@routine
def _displaces(parts: Array, slot: Record, new: Record, old: Record, same_turn: bool) -> bool:
    """Whether two terms on one slot compete, as "Thai" and "Indian" do, or add up, as two bounds do."""
    new_op, old_op = new["op"], old["op"]
    if slot["detail"]:
        return True
    if new_op == NOT or old_op == NOT:
        if new_op == old_op or _is_range(new_op) or _is_range(old_op):
            return False
        all_ruled_out = new_op == NOT and old_op != ALL
        return _shared_values(parts, new, old) >= (
            old["stop_part"] - old["first_part"] if all_ruled_out else 1
        )
    if _is_range(new_op) and _is_range(old_op):
        if (new_op >= ABOVE) == (old_op >= ABOVE):
            return True
        lower, upper = (new, old) if new_op >= ABOVE else (old, new)
        inclusive = lower["op"] == AT_LEAST and upper["op"] == AT_MOST
        return not same_turn and (
            lower["bound"] > upper["bound"] if inclusive else lower["bound"] >= upper["bound"]
        )
    if slot["list"]:
        return not same_turn and new_op != ALL and old_op != ALL
    return not same_turn or (new_op == IS and old_op == IS)


@routine
def release(dialogue: Record, belief: Record, denied: bool) -> None:
    """Stop holding a belief. Unless it was denied, it stays on as a rival."""
    state = dialogue["slots"][belief["slot"]]
    state["corrected"] = bumped(state["corrected"])
    dialogue["misheard"] += 1
    belief["held"] = belief["affirmed"] = belief["repeated"] = belief["echoed"] = belief["shown"] = 0
    belief["denied"] |= denied
    belief["weight"] *= 0.0 if denied else RIVAL_SHARE


@routine
def _belief_in(dialogue: Record, terms: Array, token: int) -> Record:
    """The belief with this term's meaning, or a blank one. When full, the record forgets a rival."""
    beliefs, free = dialogue["beliefs"], 0
    for place in range(dialogue["belief_count"]):
        if terms[beliefs[place]["token"]]["meaning"] == terms[token]["meaning"]:
            return beliefs[place]
        if not beliefs[place]["held"]:
            free = place
    if dialogue["belief_count"] < MAX_BELIEFS:
        free = dialogue["belief_count"]
        dialogue["belief_count"] += 1
    beliefs[free] = _BLANK[0]
    beliefs[free]["slot"] = terms[token]["slot"]
    return beliefs[free]


@routine
def believe(dialogue: Record, index: Index, token: int, confidence: float) -> bool:
    """Take in a value. The latest word is what the tracker holds. Returns whether that changed anything."""
    term = index.terms[token]
    belief = _belief_in(dialogue, index.terms, token)
    changed = not belief["held"] or belief["token"] != token
    weight = USUAL_CONFIDENCE if confidence == NO_CONFIDENCE else min(confidence, 1.0)
    if belief["weight"] > 0 and not belief["fresh"]:
        belief["repeated"] = 1
        dialogue["verified"] += 1
    belief["weight"] = 1 - (1 - belief["weight"]) * (1 - max(weight, 0.01))
    belief["token"] = token
    belief["held"] = belief["fresh"] = 1
    belief["affirmed"] |= confidence == PRESSED
    belief["prompted"] |= dialogue["reply"]["kind"] <= CONFIRM and dialogue["reply"]["slot"] == term["slot"]
    belief["scored"] = confidence != NO_CONFIDENCE
    dialogue["values_heard"] += 1
    if 0 <= confidence <= 1:
        dialogue["scores"] += 1
        dialogue["score_sum"] += confidence
    state = dialogue["slots"][term["slot"]]
    state["dontcare"] = state["lost"] = 0
    for place in range(dialogue["belief_count"]):
        other = dialogue["beliefs"][place]
        competes = other["held"] and other["slot"] == term["slot"] and other["token"] != token
        slot, old = index.slots[term["slot"]], index.terms[other["token"]]
        if competes and _displaces(index.parts, slot, term, old, other["fresh"] != 0):
            if other["fresh"] and other["weight"] > belief["weight"]:  # two readings of one utterance
                release(dialogue, belief, False)
                return True
            release(dialogue, other, other["stated"] and not other["fresh"])
            changed = True
    return changed


@routine
def withdraw(dialogue: Record, slot: int) -> bool:
    """Any value will do. Returns whether one was held."""
    changed = False
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["slot"] == slot:
            if belief["held"]:
                release(dialogue, belief, True)
                changed = True
            belief["weight"] = 0
    dialogue["slots"][slot]["dontcare"] = 1
    dialogue["slots"][slot]["lost"] = 0
    return changed


@routine
def fall_back(dialogue: Record, slot: int) -> None:
    """After a no that left the slot empty, hold its strongest rival, or mark the slot as lost."""
    beliefs, rival, strongest = dialogue["beliefs"], -1, _LEAST_RIVAL_WEIGHT
    for place in range(dialogue["belief_count"]):
        if beliefs[place]["slot"] == slot:
            if beliefs[place]["held"]:
                return
            if beliefs[place]["weight"] > strongest:
                rival, strongest = place, beliefs[place]["weight"]
    if rival >= 0:
        beliefs[rival]["held"] = 1
    else:
        dialogue["slots"][slot]["lost"] = not dialogue["slots"][slot]["dontcare"]


@routine
def tally(dialogue: Record, index: Index) -> None:
    """Bring the per-slot counts and the list of wishes up to date with the beliefs."""
    for slot in range(len(index.slots)):
        dialogue["slots"][slot]["held"] = dialogue["slots"][slot]["doubtful"] = 0
    count = 0
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["held"]:
            state = dialogue["slots"][belief["slot"]]
            state["held"] += 1
            state["doubtful"] += is_doubtful(belief, index)
            if index.plan[0]["narrows"][belief["slot"]]:
                dialogue["wishes"][count] = belief["token"]
                dialogue["wish_beliefs"][count] = place
                count += 1
    dialogue["wish_count"] = count
