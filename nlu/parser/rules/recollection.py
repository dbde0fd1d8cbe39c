"""How people put a hazy memory: "the late nineties", a bare year, a word of the title, "no idea"."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ....agent import acts as a
from ....kb.constraints import Constraint
from ....kb.spec.schema import Op
from ....kb.tables.values import spell
from ...models.features import asked_slot
from ...ontology.lexicon import Lexicon, Scan, Sense
from ...text.quantities import read_number

HAZY = 0.8  # the confidence in "around 1995"; the soft lookup widens a doubtful number
_PLAIN = 0.95
_PASSING_WORD = 0.4  # in a row's name that was not said to be one, as in "about dinosaurs"
_DECADES: Sequence[str] = (
    "twenties thirties forties fifties sixties seventies eighties nineties noughties".split()
)
_STRETCHES = {"early": (0, 4), "start": (0, 3), "beginning": (0, 3), "mid": (3, 7), "middle": (3, 7)}
_STRETCHES |= {"late": (5, 9), "end": (6, 9)}
_DECADE = re.compile(
    rf"\b(?:({'|'.join(_STRETCHES)})(?: of the|[ -]?))?(?: ?'?((?:19|20)?\d0)'?s| ?({'|'.join(_DECADES)}))\b"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_NAMING = re.compile(r"\b(title|titled|called|named?)\b")
_QUOTED = re.compile(r'["“]([^"”]{2,60})["”]')
_SHOWING = re.compile(r"^(just |please )*(show|list|guess)\b")
_FORGETTING = re.compile(r"n'?t\b|\b(not?|never|knows?|recall|remember|forg[eo]t\w*|blank\w*|skip)\b")


class Recollection:
    """Amends what the parser made of a text in a find task."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._title = lexicon, lexicon.domain.task.name_column
        self._dated = [
            profile
            for profile in lexicon.profiles.values()
            if profile.is_searchable
            and profile.numbers
            and (profile.slot.type == "date" or profile.topic.name == "year")
        ]

    def amended(self, text: str, acts: list[a.UserAct], context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        asked, scan, lowered = (
            asked_slot(context[-1] if context else None),
            self._lexicon.scan(text),
            text.lower(),
        )
        if names := [profile.name for profile in self._dated]:
            when = asked if asked and asked in names else names[0]
            acts = self._with_decades(lowered, [self._refiled(act, scan, asked, when) for act in acts], when)
        acts = [_if_rounded(act, scan) for act in acts]
        is_naming = bool(_NAMING.search(lowered)) or self._title == asked
        acts = [act if is_naming else self._in_passing(act, scan) for act in acts]
        is_unnamed = all(getattr(act, "slot", None) != self._title for act in acts)
        if is_naming and is_unnamed and self._lexicon.profiles[self._title].is_searchable:
            acts += [a.Inform(self._title, words, "contains", HAZY) for words in _QUOTED.findall(text)[:3]]
        is_lost = "?" not in text and all(
            isinstance(act, a.Unsearchable | a.Repeat | a.Unsure) for act in acts
        )
        if is_lost and _SHOWING.search(lowered):
            return [a.Browse()]
        return [a.DontKnow(asked)] if asked and is_lost and _FORGETTING.search(lowered) else acts

    def _refiled(self, act: a.UserAct, scan: Scan, asked: str | None, when: str) -> a.UserAct:
        """What looks like a year is one, unless its column was asked for or named."""
        if isinstance(act, a.Unsearchable) and len(years := _YEAR.findall(act.text)) == 1:
            return self._in_years(when, (int(years[0]),), "=", HAZY)
        if not isinstance(act, a.Inform) or self._lexicon.profiles[act.slot].slot.type != "number":
            return act
        named = {e.slot for mention in scan.mentions for e in mention.entries if e.sense > Sense.SYNONYM}
        years = [spell(value) for value in Constraint(act.slot, act.value).values]
        is_settled = act.slot in (*named, asked, *(profile.name for profile in self._dated))
        if is_settled or not all(_YEAR.fullmatch(year) and year in scan.text for year in years):
            return act
        return self._in_years(when, tuple(map(int, years)), act.op, HAZY if act.op == "=" else _PLAIN)

    def _with_decades(self, text: str, acts: list[a.UserAct], when: str) -> list[a.UserAct]:
        years = [year for found in _DECADE.finditer(text) for year in _years_of(*found.groups())]
        if not years:
            return acts
        others = [
            act
            for act in acts
            if getattr(act, "slot", None) != when
            and not _DECADE.search(str(getattr(act, "text", getattr(act, "value", ""))).lower())
        ]
        if side := re.search(rf"\b(before|after|not)\b(?: \w+){{0,2}}\W+{_DECADE.pattern}", text):
            ends = {"before": [(min(years), "<")], "after": [(max(years), ">")], "not": []}[side[1]]
        else:
            ends = [(min(years), ">="), (max(years), "<=")]
        return others + [self._in_years(when, (year,), op, _PLAIN) for year, op in ends]  # pyright: ignore

    def _in_years(self, slot: str, years: tuple[int, ...], op: Op, confidence: float) -> a.Inform:
        """The soft lookup takes a year for a date, but a bound must be a day."""
        if op[0] in "<>" and self._lexicon.profiles[slot].slot.type == "date":
            return a.Inform(slot, f"{years[0]}-{'01-01' if op in ('<', '>=') else '12-31'}", op, confidence)
        return a.Inform(slot, years if years[1:] else years[0], op, confidence)

    def _in_passing(self, act: a.UserAct, scan: Scan) -> a.UserAct:
        if not (isinstance(act, a.Inform) and act.slot == self._title):
            return act
        is_one_of_many = len(str(act.value).split()) == 1 and len(scan.words) > 4
        return replace(act, confidence=_PASSING_WORD) if is_one_of_many else act


def _if_rounded(act: a.UserAct, scan: Scan) -> a.UserAct:
    """Such as "two hours" and "a million", which nobody means to the last digit."""
    if not (isinstance(act, a.Inform) and act.op == "=" and isinstance(act.value, int)):
        return act
    is_round = act.value % 10 == 0 and str(act.value) not in scan.text.replace(",", "")
    return replace(act, confidence=min(act.confidence or 1, HAZY)) if is_round else act


def _years_of(stretch: str | None, digits: str | None, word: str | None) -> list[int]:
    """The first and the last year of a decade, or of a stretch of it."""
    decade = read_number([digits or f"{1920 + 10 * _DECADES.index(word or '')}", "s"])
    return [int(decade.low) + end for end in _STRETCHES.get(stretch or "", (0, 9))] if decade else []
