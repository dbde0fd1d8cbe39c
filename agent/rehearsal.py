"""Playing a script against an agent, and telling where the two part."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ..kb.constraints import Constraint
from ..kb.domain import Domain
from ..kb.errors import InputError, brief
from ..kb.search import matching_rows
from ..kb.spec.schema import Op, clock_at
from ..kb.tables.values import normal, spell
from . import acts as a
from .conversation import Conversation
from .dialogue_manager import Agent
from .memory_store import MemoryStore
from .replies import Reply
from .scripts import Check, Script, Step
from .shorthand import briefly, formula
from .stages.non_task_acts import listed_rows
from .state import State

_WISH = re.compile(r"(.+?)(?: ?(!=|<=|>=|=|<|>) ?| (contains|all) )(.+)")
_TROUBLE = {"not_understood", "stuck", "unanswerable", "unsearchable", "unsure", "unusable_detail"}
_MOST_QUESTIONS = 40


class Difference(NamedTuple):
    line: int
    check: str
    expected: str
    found: str


class Played(NamedTuple):
    """One turn. `facts` holds, for the checks that compare all of something, what they would have to say."""

    said: str
    reply: Reply
    facts: dict[str, str]
    is_typed: bool


class Rehearsal(NamedTuple):
    """Only the first step that breaks counts, since the rest would be answers to other questions."""

    turns: list[Played]
    differences: list[Difference]
    broken_after: int  # turns


def rehearse(script: Script, agent: Agent) -> Rehearsal:
    """Its bookings are kept in memory, and go with it. Raises InputError, which starts with the line."""
    with clock_at(script.steps[0].now):
        conversation, turns = Conversation(agent, store=MemoryStore(agent)), []
    rehearsal = Rehearsal(turns, [], 0)

    def play(said: str | a.UserAct) -> None:
        is_typed = isinstance(said, str)
        reply = conversation.send(said if is_typed else [said])
        facts = {
            "heard": _listed(list(map(briefly, reply.heard))),
            "wishes": _listed(list(map(formula, conversation.state.constraints))),
            "move": _move(reply.acts[-1], agent.domain),
            "notices": _listed([notice.kind for notice in reply.notices]),
        }
        turns.append(Played(said if is_typed else briefly(said), reply, facts, is_typed))

    for step in script.steps:
        line = step.line
        try:
            with clock_at(step.now):
                if step.text is not None:
                    play(step.text)
                else:
                    for _ in range(_MOST_QUESTIONS):
                        if not (answer := _no_more_wishes(conversation.state)):
                            break
                        play(answer)
            differences = list(_unforeseen(step, turns[-1]))
            for check in step.checks:
                line = check.line
                if (found := _fault(check, turns[-1], agent.domain)) is not None:
                    differences.append(Difference(line, check.name, check.expected, found))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        if differences and not rehearsal.differences:
            rehearsal = Rehearsal(turns, differences, len(turns))
    return rehearsal


def _listed(parts: Sequence[str]) -> str:
    return "; ".join(parts) or "none"


def _parts(text: str, separator: str) -> list[str]:
    return [part for piece in text.split(separator) if (part := " ".join(piece.split()))]


def _move(move: a.AgentAct, domain: Domain) -> str:
    about = move.slot if isinstance(move, a.Request | a.Confirm) else ""
    if isinstance(move, a.Offer | a.Book):
        about = " + ".join(
            spell(move.values[task.name_column] or "") for task in domain.tasks_in(move.values)
        )
    return f"{move.__struct_config__.tag} {about}".strip()


def _no_more_wishes(state: State) -> a.UserAct | None:
    domain, held = state.terms.domain, {wish.slot: wish for wish in state.constraints}
    match state.last_acts[-1] if state.last_acts else None:
        case None:
            return a.Hello()
        case a.Request(slot=slot) if slot in held:
            return a.Inform(slot, held[slot].value, held[slot].op, button=True)
        case a.Request(slot=slot) if not domain.needs_one_value(slot):
            return a.DontKnow(slot) if domain.task.finds else a.DontCare(slot)
        case a.Confirm():
            return a.Affirm()
        case a.ReqMore():
            return a.Deny()
    return None


def _unforeseen(step: Step, turn: Played) -> Iterator[Difference]:
    """What breaks a step though no check says so."""
    is_trouble = any(notice.kind in _TROUBLE for notice in turn.reply.notices)
    if step.text is None:
        if not isinstance(turn.reply.acts[-1], a.Offer | a.Results | a.NoMatch) and not step.checks:
            yield Difference(step.line, "move", "offer | results | nomatch", turn.facts["move"])
    elif is_trouble and all(check.name != "notices" for check in step.checks):
        yield Difference(step.line, "notices", "none", turn.facts["notices"])


def _fault(check: Check, turn: Played, domain: Domain) -> str | None:
    """What was found instead, or None if the check holds."""
    expected = _plain(check.expected)
    if check.name == "rows":
        return _stray_row(check.expected, turn.reply, domain)
    if check.name in ("says", "never says"):
        return None if (expected in _plain(turn.reply.text)) == (check.name == "says") else turn.reply.text
    found = turn.facts[check.name]
    if check.name == "move":
        holds = {_plain(found), found.split()[0]} & {expected, *_parts(expected, "|")}
    else:
        one, other = (
            Counter(_meaning(part, domain) for part in _parts(t, ";")) for t in (check.expected, found)
        )
        holds = one == other
    return None if holds else found


def _plain(text: str) -> str:
    return normal(text).replace("\u201c", '"').replace("\u201d", '"')


def _wish(text: str, domain: Domain) -> Constraint | None:
    if not (found := _WISH.fullmatch(text)):
        return None
    slot = next((name for name in domain.names if normal(name) == normal(found[1])), found[1])
    return Constraint(slot, tuple(_parts(found[4], "|")), cast(Op, found[2] or found[3]))


def _meaning(text: str, domain: Domain) -> object:
    """So that `time = 8pm` is `time = 20:00`."""
    if not (wish := _wish(text, domain)) or wish.slot not in domain.slots:
        return _plain(text)
    return wish.slot, wish.op, frozenset(domain.meaning(wish.slot, value) for value in wish.values)


def _stray_row(conditions: str, reply: Reply, domain: Domain) -> str | None:
    """The first of the rows shown that breaks a condition, as the table's own lookup has it."""
    move = reply.acts[-1]
    rows = [move.values] if isinstance(move, a.Offer | a.Book) else listed_rows([move])
    for condition in _parts(conditions, ";"):
        if not (wish := _wish(condition, domain)):
            raise InputError(f"{brief(condition)} is not a condition; write one like `price <= 30`")
        name = domain.names[domain.number(wish.slot)]
        matches, column = matching_rows(domain, [wish]), domain.rows.columns[name]
        fitting = {column.spellings[code] for code in set(column.codes[matches].tolist())}
        for row in rows:
            if row.get(name) not in fitting:
                return f"{name} = {row.get(name) or 'nothing'}"
    return None if rows else "no row"
