"""Between acts, which have names and spellings, and records, which have numbers."""

from collections.abc import Iterable, Mapping, Sequence

from ...kb.compiled import Record
from ...kb.constraints import Constraint, Preference
from ...kb.domain import Domain
from ...kb.index.exact_lookup import NO_ROW, NO_SLOT
from ...kb.queries.terms import Terms
from ...kb.schedule.slots import PEOPLE, TOTAL
from ...kb.spec.keys import KEY_JOINT
from .. import acts as a
from . import records as r

_KINDS: dict[type[a.Act], int] = {
    a.Inform: r.INFORM,
    a.DontCare: r.DONTCARE,
    a.DontKnow: r.DONTKNOW,
    a.Question: r.QUESTION,
    a.Prefer: r.PREFER,
    a.Pick: r.PICK,
    a.Affirm: r.AFFIRM,
    a.Deny: r.DENY,
    a.Alternatives: r.ALTERNATIVES,
    a.Browse: r.BROWSE,
    a.Hello: r.HELLO,
    a.Thanks: r.THANKS,
    a.Restart: r.RESTART,
    a.Bye: r.BYE,
    a.Switch: r.SWITCH,
}
_CLASSES: dict[int, type] = {kind: act for act, kind in _KINDS.items()}


def write_turn(turn: Record, acts: Sequence[a.UserAct], terms: Terms) -> None:
    """Fill a TURN record. Raises InputError for an act that the domain cannot take."""
    turn["acts"][: len(acts)] = [_encoded(act, terms) for act in acts]
    turn["count"] = len(acts)


def _encoded(act: a.UserAct, terms: Terms) -> tuple[int, int, int, float]:
    domain, kind = terms.domain, _KINDS[type(act)]
    match act:
        case a.Switch():
            return kind, NO_SLOT, domain.task_number(act.task or ""), r.NO_CONFIDENCE
        case a.Inform():
            token = terms.token(Constraint(act.slot, act.value, act.op))
            wish = terms.constraints[token]
            if wish.slot in domain.details and not domain.is_usable_detail(wish):
                kind = r.UNUSABLE
            spoken = r.NO_CONFIDENCE if act.confidence is None else act.confidence
            return kind, domain.number(act.slot), token, r.PRESSED if act.button else spoken
        case a.Prefer():
            return kind, domain.ordered_number(act.slot), act.value == "high", r.NO_CONFIDENCE
        case a.Pick():
            return kind, NO_SLOT, act.index - 1, r.NO_CONFIDENCE
        case a.DontCare() | a.DontKnow() if domain.needs_one_value(domain.names[domain.number(act.slot)]):
            return r.UNUSABLE, domain.number(act.slot), r.NO_TOKEN, r.NO_CONFIDENCE
        case a.DontCare() | a.DontKnow() | a.Question():
            return kind, domain.number(act.slot), r.NO_TOKEN, r.NO_CONFIDENCE
        case _:
            return kind, NO_SLOT, r.NO_TOKEN, r.NO_CONFIDENCE


def read_turn(turn: Record, terms: Terms) -> list[a.UserAct]:
    return [_decoded(terms, *fields) for fields in turn["acts"][: turn["count"]].tolist()]


def _decoded(terms: Terms, kind: int, slot: int, value: int, confidence: float) -> a.UserAct:
    if kind == r.UNUSABLE and value == r.NO_TOKEN:
        return a.DontCare(terms.domain.names[slot])
    if kind in (r.INFORM, r.UNUSABLE):
        wish, score = terms.constraints[value], round(confidence, 2) if 0 <= confidence <= 1 else None
        return a.Inform(wish.slot, wish.value, wish.op, score, confidence == r.PRESSED)
    if kind == r.PREFER:
        return a.Prefer(terms.domain.names[slot], "high" if value else "low")
    if kind == r.SWITCH:
        return a.Switch(task=terms.domain.tasks[value].name)
    if kind == r.PICK:
        return a.Pick(value + 1)
    return _CLASSES[kind]() if kind >= r.AFFIRM else _CLASSES[kind](terms.domain.names[slot])


def offered_values(
    domain: Domain, rows: Mapping[int, int], wishes: Iterable[Constraint], opening: Record | None = None
) -> a.Row:
    """The cells of each task's row, those tasks' details as far as they are given, and any total."""
    given = {wish.slot: wish.values[0] for wish in wishes if domain.needs_one_value(wish.slot)}
    details = {
        name: given[name] for name in domain.details if name in given and rows.keys() & domain.owners[name]
    }
    values = _cells(domain, rows) | details
    if domain.diary and opening is not None and rows:
        return values | domain.diary.values(opening, given.get(PEOPLE))
    total = domain.total(rows, values) if rows else None
    return values if total is None else values | {TOTAL: total}


def held_wishes(dialogue: Record, terms: Terms) -> list[Constraint]:
    """The wishes and details that the tracker holds."""
    beliefs = dialogue["beliefs"][: dialogue["belief_count"]]
    return [terms.constraints[token] for token in beliefs["token"][beliefs["held"] > 0]]


def _cells(domain: Domain, rows: Mapping[int, int]) -> a.Row:
    return {name: cell for row in rows.values() for name, cell in domain.rows.values(row).items()}


def read_reply(dialogue: Record, terms: Terms) -> list[a.AgentAct]:
    """The acts of a dialogue's reply: answers first, then the move."""
    reply = dialogue["reply"]
    domain, kind, covers = terms.domain, int(reply["kind"]), int(reply["covers"])
    stated = tuple(terms.constraints[token] for token in reply["tokens"][: reply["token_count"]].tolist())
    asked = [domain.names[slot] for slot in reply["answers"][: reply["answer_count"]].tolist()]
    listed: tuple[a.Row, ...] = tuple(
        {**domain.rows.values(row)} for row in reply["rows"][: reply["row_count"]]
    )
    opening, proposal = None, None
    if domain.diary:
        party = [wish for wish in held_wishes(dialogue, terms) if wish.slot == PEOPLE]
        if reply["lists_times"]:
            nearest = reply["nearest"][: len(listed)]
            listed = tuple(offered_values(domain, {0: int(one["row"])}, party, one) for one in nearest)
        if reply["proposes"]:
            opening = reply["proposal"]
            proposal = offered_values(domain, {0: int(opening["row"])}, party, opening)
    standing = reply["standing"][: len(domain.tasks)].tolist()
    known = {task: row for task, row in enumerate(standing) if row != NO_ROW}
    shown = {task: row for task, row in known.items() if covers >> task & 1 and kind in (r.OFFER, r.BOOK)}
    values = offered_values(domain, shown, stated, opening)
    key = KEY_JOINT.join(map(domain.rows.key, shown.values()))
    cells = (_cells(domain, known) if asked else {}) | (proposal or {}) | values
    answers: list[a.AgentAct] = [a.Answer(name, cells[name]) for name in asked if name in cells]
    matches, again = int(reply["matches"]), bool(reply["starts_over"])
    task = domain.tasks[reply["task"]].name if domain.is_composite else None
    match kind:
        case r.REQUEST:
            echo = {wish.slot: wish.value for wish in stated if wish.op == "="}
            slot, doubts = domain.names[reply["slot"]], bool(reply["doubts"])
            move = a.Request(slot, echo, stated, doubts, proposal=proposal, task=task)
        case r.CONFIRM:
            move = a.Confirm(stated[0].slot, stated[0].value, stated[0].op, task=task)
        case r.OFFER:
            slot, direction = reply["prefer_slot"], "high" if reply["prefer_high"] else "low"
            best = None if slot == NO_SLOT else Preference(domain.names[slot], direction)
            partial = len(shown) + int(dialogue["tasks"]["skipped"].sum()) < len(domain.tasks)
            move = a.Offer(values, matches, key, best, again, partial, bool(reply["replaces"]), task=task)
        case r.BOOK:
            move = a.Book(values, matches, key)
        case r.RESULTS:
            move = a.Results(listed, matches, again, task=task)
        case r.NOMATCH:
            move = a.NoMatch(listed, stated, after_refusal=bool(reply["after_refusal"]), task=task)
        case r.REQMORE:
            move = a.ReqMore(stated, opening=bool(reply["opening"]), task=task)
        case _:
            move = a.Bye()
    return [*answers, move]
