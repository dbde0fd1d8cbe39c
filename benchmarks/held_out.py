"""Judging the parser on benchmarks/messages/: model-written messages, in the format of the training text.

A comment `# = day 2027-01-08` after a message gives its amounts' values, and `# held time 19:00` before it
what is held. A message is right if it gives just the labelled wishes, questions and acts. Courtesies do not
count either way. A message that the training text also has, as it has many short ones, is left out.
"""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from human_words import plain
from parser.augmentation import domain_of
from parser.businesses import Business, Mark, Message, read_business, read_message
from rapidfuzz.fuzz import partial_ratio
from rejoinder.agent import acts as a
from rejoinder.agent.shorthand import briefly
from rejoinder.agent.stages.non_task_acts import listed_rows
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.domain import Domain
from rejoinder.kb.spec.schema import clock_at
from rejoinder.nlu.language import English
from rejoinder.nlu.parser.assembly import PLAIN_ACTS
from rejoinder.nlu.parser.labels import SMALL_TALK
from rejoinder.nlu.text.tokens import ENGLISH, WORDS, key, split

NOW = datetime(2027, 1, 4, 10)
_NOT_COUNTED = {"hello", "thanks", "seek", "repeat"}
_PARTS_OF_DAY = {"morning": 10 * 60, "afternoon": 15 * 60, "evening": 19 * 60}
_SLOT_ACTS = {"ask": "request", "any": "dontcare", "unknown": "dontknow"}


def held_out_messages(folder: Path) -> Iterator[tuple[bool, str]]:
    trained_on = (read_business(path).messages for path in (ENGLISH / "businesses").glob("*.txt"))
    seen = {key(split(message.text)) for messages in trained_on for message in messages}
    for path in sorted(folder.glob("*.txt")):
        business, lines = read_business(path), path.read_text("utf-8").partition("\n---\n")[2].splitlines()
        with tempfile.TemporaryDirectory() as scratch, clock_at(NOW):
            language = English(domain_of(business, Path(scratch))[0])
            for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
                if " > " in line and not line.startswith("#"):
                    message, held = read_message(line, business), _values(before, "# held ", business)
                    if key(split(message.text)) in seen:
                        continue
                    wishes = [Constraint(*pair) for pair in held.items()]
                    context = _context(message, business, held)
                    acts = a.user_acts(language.parse(message.text, context, True, wishes))
                    values = _values(after, "# = ", business)
                    is_right = _Judge(message, values, acts, context, language.domain).is_right()
                    yield is_right, f"{path.stem}: {line} {values or ''} || {list(map(briefly, acts))}"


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


class _Judge:
    """Each label takes the acts that it explains, and none may be left."""

    def __init__(
        self, message: Message, values: dict[str, str], acts: list[Any], context: list[Any], domain: Domain
    ) -> None:
        self._message, self._values, self._acts, self._domain = message, values, acts, domain
        self._rows, self._left = (
            listed_rows(context),
            [act for act in acts if briefly(act) not in _NOT_COUNTED],
        )

    def is_right(self) -> bool:
        message = self._message
        checks = [bool(self._take(a.Ask)) == bool(message.questions)]
        checks += map(self._has_act, message.acts - _NOT_COUNTED)
        checks += (self._has_slot_act(*pair) for pair in message.slot_acts)
        checks += map(self._has_mark, message.marks)
        if message.marks and message.move != "more":  # a correction is the same with a "no" and without
            self._take(a.Deny)
        for slot in (slot for slot, value in self._values.items() if value in _PARTS_OF_DAY):
            self._take(a.Inform, slot)  # "tonight" may also give the hours
        return all(checks) and not self._left

    def _take(self, kind: Any, slot: str | None = None) -> list[Any]:
        found = [
            act for act in self._acts if isinstance(act, kind) and slot in (None, getattr(act, "slot", None))
        ]
        self._left = [act for act in self._left if act not in found]
        return found

    def _has_act(self, name: str) -> bool:
        if name in SMALL_TALK:  # each kind but a complaint gets a short reply and no more
            return any((act.kind == "complaint") == (name == "complaint") for act in self._take(a.SmallTalk))
        kind = a.Skip if name == "skip" else type(PLAIN_ACTS[name])
        return bool(self._take(kind) or (name == "deny" and self._message.marks))

    def _has_slot_act(self, kind: str, slot: str) -> bool:
        is_marked = any(mark.slot == slot for mark in self._message.marks)
        kinds = a.Question | a.Options | a.DontCare | a.DontKnow | a.Prefer | a.Compare
        said = " ".join(map(briefly, self._take(kinds if is_marked else kinds | a.Inform, slot))).split()
        ends = (
            ("low", "<")
            if "low" in kind
            else ("high", ">")
            if "high" in kind
            else (_SLOT_ACTS.get(kind, kind),)
        )
        return any(end in said for end in ends)

    def _has_mark(self, mark: Mark) -> bool:
        message = self._message
        if mark.role == "about":
            return any(getattr(act, "about", None) for act in self._acts) or message.move in (
                "offer",
                "booked",
            )
        if kind := {"-": a.Unsearchable, "reference": a.Reference}.get(mark.slot):
            return bool(self._take(kind))
        if mark.role == "?":
            return bool(self._take(a.Question, mark.slot))
        if mark.slot == "pick":
            return (
                any(act.op == "!=" for act in self._take(a.Inform)) if mark.role else bool(self._take(a.Pick))
            )
        is_overruled = mark.role == "!=" and any(m.slot == mark.slot and not m.role for m in message.marks)
        found = self._take(a.Inform, mark.slot) or [
            a.Inform(mark.slot, self._rows[pick.index - 1].get(mark.slot) or "")
            for pick in self._take(a.Pick)
        ]
        words, value = message.text[mark.start : mark.stop], self._values.get(mark.slot)
        return mark.role == "else" or is_overruled or _gives(found, mark, words, value, self._domain)


def _gives(acts: list[a.Inform], mark: Mark, words: str, value: str | None, domain: Domain) -> bool:
    ours: list[Any] = [domain.meaning(mark.slot, v) for act in acts for v in Constraint("", act.value).values]
    ops = {act.op for act in acts}
    if not ours or ("!=" in ops) != (mark.role == "!="):
        return False
    if value is None:  # words: a value, a part or a misspelling of one, or what the mark says they mean
        if mark.values and "-" not in mark.values:
            return set(map(plain, ours)) == set(map(plain, mark.values))
        if domain.slots[mark.slot].kind == "name":  # a title is no part of the mark, and may be kept
            return any(
                plain(one) in (plain(title + words) for title in ("", *WORDS["titles"])) for one in ours
            )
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
