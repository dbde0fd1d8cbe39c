"""An utterance while it is being written: its templates, its marked spans, and the slips of typing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from ...agent import acts as a
from ...kb.constraints import Split
from ...kb.spec.schema import Slot
from ..models.labels import Role, Span, Utterance
from ..ontology.lexicon import Lexicon, Sense, synonyms
from ..ontology.slot_profiles import Profile, row_nouns, topics
from ..text.grammar import Filling, Grammar
from ..text.tokens import frequencies, key, split
from .amounts import write_amount

_MARK = re.compile("\x01(\\d+)\x02([^\x03]*)\x03")
_MARKERS = re.compile("[\x01-\x03]")
_NOT_NOUNS = "where whereabouts when who call located last take pay spend serve eat called".split()
_QUALIFIERS = "north south eastern western northern new traditional coastal central".split()
_KEYS = "qwertyuiopasdfghjklzxcvbnm"


@cache
def english_words() -> list[str]:
    return [
        word for word in list(frequencies())[150:25000] if word.isascii() and word.isalpha() and len(word) > 2
    ]


def english_word(draw: Random, skew: float = 1) -> str:
    """Any word but the very commonest. A greater `skew` favours the commoner."""
    return english_words()[int(len(english_words()) * draw.random() ** skew)]


def mistype(word: str, draw: Random) -> str:
    place = draw.randrange(1, len(word) - 1)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    near = _KEYS[(_KEYS.find(letter) + draw.choice((-1, 1))) % len(_KEYS)]
    return before + draw.choice((after, letter * 2 + after, near + after, after[0] + letter + after[1:]))


class UtteranceBuilder:
    """In training wording it is loose, and may say "about 7" for 7pm. Held-out wording says what it means."""

    def __init__(
        self,
        lexicon: Lexicon,
        wording: Split,
        random: Random,
        alike: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._alike = alike or {}
        self._could_be_values = {word for found in self._alike.values() for word in found}
        self.lexicon, self.draw, self.grammar = lexicon, random, Grammar(wording, random)
        self.profiles = dict(lexicon.profiles)
        self._loose = wording == "train"
        self._nouns = [
            [noun.removesuffix("s") for noun in row_nouns(lexicon.domain, task)[:2]] or ["place"]
            for task in lexicon.domain.tasks
        ]
        self._task = 0  # that is being spoken of
        self._marks: list[tuple[Role, str | None]] = []
        self.labels: set[str] = set()
        self.move: a.AgentAct | None = None

    def begin(self, move: a.AgentAct | None) -> None:
        self._marks, self.labels, self.move = [], set(), move
        if self.lexicon.domain.is_composite:
            self.speak_of(self.lexicon.domain.task_number(move.task) if move and move.task else 0)

    def speak_of(self, task: int) -> None:
        """From here on rows are this task's. A hotel is in the city that the flight goes to."""
        self._task = task
        for name, owners in self.lexicon.domain.owners.items():
            profile = self.lexicon.profiles[name]
            is_borrowed = task in owners[1:] and profile.topic.name in ("origin", "destination")
            self.profiles[name] = replace(profile, topic=topics()["city"]) if is_borrowed else profile

    def speak_of_slot(self, name: str) -> None:
        if self._task not in (owners := self.lexicon.domain.owners.get(name, [self._task])):
            self.speak_of(owners[0])

    def finish(self, sentences: Sequence[str]) -> Utterance:
        draw, text = self.draw, self.rule("opener") if self.chance(0.08) else ""
        for place, sentence in enumerate(sentences):
            joint = self.rule("join") if place and not text.endswith("?") else ""
            is_short = place and len(sentences[place - 1]) < 12 and "\x01" in sentence
            text += f" {joint or ',' * bool(place and not is_short and not text.endswith('?'))} {sentence}"
        text = re.sub(r" (?=[,.?!;]|'(?:s|m|d|ll|ve|re)\b)", "", " ".join(text.split())).lstrip(", ")
        text += draw.choice(("", "", "", ".", ".", "!")) if text[-1:] not in "?." else ""
        if self.chance(0.2):
            text = text.removesuffix("?") if self.labels != {"unsure"} and len(text) > 12 else text
            text = text.replace("'", "") if self.chance(0.5) else text
        if self._marks and "affirm" not in self.labels and self.loosely(0.25):  # words that no template has
            gaps = [gap.start() for gap in re.finditer(" (?![^\x01]*\x03)", f" {text} ")]
            for gap in sorted(draw.sample(gaps, draw.choice((1, 1, 2))), reverse=True):
                word = english_word(draw, 4)
                text = text if word in self._could_be_values else f"{text[:gap]} {word} {text[gap:]}"
            text = " ".join(text.split())
        text = re.sub(
            r"\ban? (?=(\x01\d+\x02)?(\w))", lambda m: "an " if m[2] in "aeiouAEIOU" else "a ", text
        )
        if self.chance(0.06) and "@" not in text:  # nobody could mend an email address
            text = re.sub(
                "[A-Za-z]{6,}", lambda word: mistype(word[0], draw) if self.chance(0.5) else word[0], text
            )
        text = text.lower() if self.chance(0.45) else re.sub(r"\bi\b", "I", text[:1].upper() + text[1:])
        spans, plain, done = [], "", 0
        for mark in _MARK.finditer(text):
            plain += text[done : mark.start()]
            spans.append(Span(len(plain), len(plain) + len(mark[2]), *self._marks[int(mark[1])]))
            plain, done = plain + mark[2], mark.end()
        return Utterance(plain + text[done:], tuple(spans), frozenset(self.labels), self.move)

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def loosely(self, share: float) -> bool:
        return self._loose and self.chance(share)

    def mark(self, text: str, role: Role, profile: Profile | None = None) -> str:
        self._marks.append((role, profile.name if profile and profile.domain else None))
        return f"\x01{len(self._marks) - 1}\x02{_MARKERS.sub(' ', text)}\x03"

    def rule(
        self, name: str, profile: Profile | None = None, role: Role = Role.ASK, /, **given: Filling
    ) -> str:
        usual: dict[str, Filling] = {"thing": self._thing, "things": lambda: self._thing() + "s"}
        usual["town"] = self._town
        if profile:
            usual["noun"] = lambda: self.noun(profile)
        return self.grammar.say(name, usual | given, lambda text: self.mark(text, role, profile))

    def noun(self, profile: Profile) -> str:
        general = [noun for noun in profile.topic.nouns[:5] if noun not in _NOT_NOUNS and "how " not in noun]
        if profile.slot.type == "yes/no":
            own = " ".join(profile.name_words) or profile.label
            return self.draw.choice([own, *synonyms(own)[:2], *profile.slot.aliases])
        choices = [*general, *profile.name_words[-1:], *profile.slot.aliases]
        return (
            profile.label
            if not choices or self.chance(0.5 if self._loose or not profile.shares_topic else 1)
            else self.draw.choice(choices)
        )

    def stranger(self, profile: Profile, draw: Random, odd_share: float = 0.03) -> str:
        """A value that the column lacks. An odd one is any words at all."""
        if profile.quantity and self._loose:
            kind = Profile(profile.name, Slot(type=profile.quantity), profile.topic, profile.label)
            usual = {
                "time": 15 * draw.randrange(30, 96),
                "date": 740_000 + draw.randrange(400),
                "number": draw.randrange(5, 99),
            }
            return write_amount(usual[profile.quantity], kind, draw, loosely=True)
        sources = [source for source in (profile.topic.samples, self._alike.get(profile.name)) if source]
        for _ in range(8 if sources and draw.random() > odd_share else 0):
            said = draw.choice(draw.choice(sources))
            if profile.topic.name == "cuisine" and draw.random() < 0.12:
                listed = draw.choice(profile.values or [said]).split()
                said = draw.choice((f"{draw.choice(_QUALIFIERS)} {listed[-1]}", f"{listed[0]} {said}"))
            if not (
                key(split(said)) in self.lexicon.entries
                or self.lexicon.values_with(split(said), profile.name)
            ):
                return said
        if not self._loose:  # people may read these, and English has some rude words
            return draw.choice(topics()["venue" if profile.topic.name == "name" else "kind"].samples)
        return " ".join(english_word(draw, 0.7) for _ in range(draw.choice((1, 1, 2)))).title()

    def _town(self) -> str:
        """Where the whole table is. If towns are a column, naming one would be a wish."""
        has_towns = any(
            p.topic.name in ("city", "origin", "destination", "region")
            for p in self.lexicon.profiles.values()
        )
        town = self.draw.choice(topics()["city"].samples)
        return (
            self.draw.choice(("town", "the city"))
            if has_towns or key(split(town)) in self.lexicon.entries
            else town
        )

    def row_noun(self) -> str:
        return self.draw.choice(self._nouns[self._task])

    def _thing(self) -> str:
        return self.grammar.say("thing", {}) if self.loosely(0.55) else self.row_noun()

    def free_thing(self) -> str:
        """A noun for a row that is no value of the table."""
        thing = self._thing()
        is_value = any(e.sense <= Sense.SYNONYM for e in self.lexicon.entries.get(key(split(thing)), ()))
        return "place" if is_value else thing

    def either(self, rule: str, other: str, share: float) -> str:
        return other if other in self.grammar.rules and self.chance(share) else rule
