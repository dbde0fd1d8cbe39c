"""Judging the parser on benchmarks/messages/: model-written messages, in the format of the training text.

A comment `# = day 2027-01-08` after a message gives its amounts' values, and `# held time 19:00` before it what is held.
A message is right if it gives just the labelled wishes, questions and acts. Courtesies do not count either way.
"""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from human_words import plain
from parser.augmentation import domain_of
from parser.businesses import Business, Mark, Message, read_business, read_message
from rejoinder.agent import acts as a
from rejoinder.agent.shorthand import briefly
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.domain import Domain
from rejoinder.kb.spec.schema import clock_at
from rejoinder.nlu.language import English
from rejoinder.nlu.parser.labels import SMALL_TALK

NOW = datetime(2027, 1, 4, 10)
_NOT_COUNTED = {"hello", "thanks", "seek", "repeat"}
_PARTS_OF_DAY = {"morning": 10 * 60, "afternoon": 15 * 60, "evening": 19 * 60}
_SLOT_ACTS = {"ask": "request", "any": "dontcare", "unknown": "dontknow"}


def held_out_messages(folder: Path) -> Iterator[tuple[bool, str]]:
    for path in sorted(folder.glob("*.txt")):
        business, lines = read_business(path), path.read_text("utf-8").partition("\n---\n")[2].splitlines()
        with tempfile.TemporaryDirectory() as scratch, clock_at(NOW):
            language = English(domain_of(business, Path(scratch))[0])
            for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
                if " > " in line and not line.startswith("#"):
                    message, held = read_message(line, business), _values(before, "# held ", business)
                    wishes = [Constraint(*pair) for pair in held.items()]
                    context = _context(message, business, held)
                    acts = a.user_acts(language.parse(message.text, context, True, wishes))
                    is_right = _is_right(
                        message, _values(after, "# = ", business), acts, context, language.domain
                    )
                    yield (
                        is_right,
                        f"{path.stem}: {line} {after * after.startswith('# =')} || {list(map(briefly, acts))}",
                    )


def _values(line: str, lead: str, business: Business) -> dict[str, str]:
    pairs = (
        [part.strip().rpartition(" ") for part in line.removeprefix(lead).split(";")]
        if line.startswith(lead)
        else []
    )
    return {slot: value for slot, _, value in pairs if slot in business.columns}


def _context(message: Message, business: Business, held: dict[str, str]) -> list[a.AgentAct]:
    rows = [
        {name: c.values[n % len(c.values)] for name, c in business.columns.items() if c.values}
        for n in range(5)
    ]
    moves = {
        "-": [],
        "ask": [{"act": "request", "slot": message.topic}],
        "confirm": [{"act": "confirm", "slot": message.topic, "value": held.get(message.topic, "")}],
        "more": [{"act": "reqmore"}],
        "offer": [{"act": "offer", "values": rows[-1] | held}],
        "booked": [{"act": "book", "values": rows[-1] | held}],
        "list": [{"act": "results", "rows": rows}],
        "nomatch": [{"act": "nomatch", "alternatives": rows}],
    }
    return a.agent_acts(moves[message.move])


def _is_right(
    message: Message, values: dict[str, str], acts: list[Any], context: list[Any], domain: Domain
) -> bool:
    """Each label takes the acts that it explains, and none may be left."""
    left = [act for act in acts if briefly(act) not in _NOT_COUNTED]

    def take(wanted: Any) -> list[Any]:
        found = [act for act in acts if wanted(act)]
        left[:] = [act for act in left if act not in found]
        return found

    def tag(act: Any) -> str:
        return str(act.__struct_config__.tag)

    checks = [bool(take(lambda act: isinstance(act, a.Ask))) == bool(message.questions)]
    for name in message.acts - _NOT_COUNTED:
        found = take(lambda act, name=name: tag(act) == ("smalltalk" if name in SMALL_TALK else name))
        checks.append(
            (bool(found) and (name != "complaint" or found[0].kind == name))
            or (name == "deny" and bool(message.marks))
        )
    take(
        lambda act: isinstance(act, a.Deny) and message.marks and message.move != "more"
    )  # before a correction
    for kind, slot in message.slot_acts:
        found = take(
            lambda act, slot=slot: (
                (getattr(act, "slot", None) == slot and not isinstance(act, a.Inform | a.Ambiguous))
                or (
                    isinstance(act, a.Inform)
                    and act.slot == slot
                    and all(m.slot != slot for m in message.marks)
                )
            )
        )
        said = " ".join(map(briefly, found))
        ends = (
            ("low", "<")
            if "low" in kind
            else ("high", ">")
            if "high" in kind
            else (_SLOT_ACTS.get(kind, kind),)
        )
        checks.append(any(end in said.split() for end in ends))
    for mark in message.marks:
        if mark.role == "about":
            checks.append(
                any(getattr(act, "about", None) for act in acts) or message.move in ("offer", "booked")
            )
        elif mark.slot in ("-", "reference") or mark.role == "?":
            kind = {"-": a.Unsearchable, "reference": a.Reference}.get(mark.slot, a.Question)
            checks.append(
                bool(
                    take(
                        lambda act, kind=kind, mark=mark: (
                            isinstance(act, kind) and getattr(act, "slot", mark.slot) == mark.slot
                        )
                    )
                )
            )
        elif mark.slot == "pick":
            found = take(
                lambda act, mark=mark: (
                    isinstance(act, a.Pick) if mark.role == "" else getattr(act, "op", "") == "!="
                )
            )
            checks.append(bool(found))
        elif mark.role != "else":
            found = take(lambda act, mark=mark: isinstance(act, a.Inform) and act.slot == mark.slot)
            if not found and (picks := take(lambda act: isinstance(act, a.Pick))):
                rows = getattr(context[-1], "rows", None) or context[-1].alternatives
                found = [a.Inform(mark.slot, rows[picks[0].index - 1].get(mark.slot, ""))]
            is_overruled = mark.role == "!=" and any(
                m.slot == mark.slot and m.role == "" for m in message.marks
            )
            checks.append(
                is_overruled
                or _gives(found, mark, message.text[mark.start : mark.stop], values.get(mark.slot), domain)
            )
    for slot, value in values.items():  # "tonight" may also give the hours
        take(
            lambda act, slot=slot, value=value: getattr(act, "slot", None) == slot and value in _PARTS_OF_DAY
        )
    return all(checks) and not left


def _gives(acts: list[a.Inform], mark: Mark, words: str, value: str | None, domain: Domain) -> bool:
    ours: list[Any] = [domain.meaning(mark.slot, v) for act in acts for v in Constraint("", act.value).values]
    ops = {act.op for act in acts}
    if not ours or ("!=" in ops) != (mark.role == "!="):
        return False
    if value is None:  # words: a value, a part or a misspelling of one, or what the mark says they mean
        from rapidfuzz.fuzz import partial_ratio

        if mark.values and "-" not in mark.values:
            return set(map(plain, ours)) == set(map(plain, mark.values))
        if mark.values or mark.slot in domain.details:
            return any(plain(one) == plain(words) for one in ours)
        return any(partial_ratio(plain(one), plain(words)) > 70 for one in ours)
    if value in _PARTS_OF_DAY:
        is_named = mark.slot in domain.details and isinstance(ours[0], str)  # it asks for the exact time
        return is_named or min(ours) <= _PARTS_OF_DAY[value] <= max(ours)
    right = [domain.meaning(mark.slot, one) for one in value.replace("..", "/").split("/")]
    if mark.slot in domain.details and len(right) > 1:
        return isinstance(ours[0], str) or set(ours) == set(right)
    if (
        mark.role[:1] in ("<", ">")
        and mark.slot not in domain.details
        and {op[0] for op in ops} != {mark.role[0]}
    ):
        return False
    return set(ours) == set(right) or (
        mark.role == "~" and len(ours) == 2 and abs(sum(ours) / 2 - right[0]) < 1e-3
    )
