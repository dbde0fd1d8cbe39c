"""A user's acts as typed text, with its spans marked. It makes the tagger's lessons, and simulated users talk."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from ..agent import acts as a
from ..kb.constraints import Constraint, Split
from ..kb.schema import Direction, Slot
from ..kb.values import meaning, spell
from .amounts import ORDINALS, write_amount, write_number
from .features import asked_slot
from .grammar import Filling, Grammar
from .labels import OPS, Role, Span, Utterance
from .lexicon import Lexicon, Sense, synonyms
from .tokens import frequencies, key, split
from .topics import Adjective, Profile, row_nouns, topics

_MARK = re.compile("\x01(\\d+)\x02([^\x03]*)\x03")
_MARKERS = re.compile("[\x01-\x03]")
_RANGES = {op: role for role, op in OPS.items() if op[0] in "<>"}
_GENERAL: dict[Direction, Adjective] = {
    "low": Adjective("low", "lower", "lowest", "low"),
    "high": Adjective("high", "higher", "highest", "high"),
}
_NOT_NOUNS = {
    "where",
    "when",
    "who",
    "call",
    "located",
    "last",
    "take",
    "pay",
    "spend",
    "serve",
    "eat",
    "called",
}
_QUALIFIERS = "north south eastern western northern new traditional coastal central".split()
_KEYS = "qwertyuiopasdfghjklzxcvbnm"


class Fragment(NamedTuple):
    """The forms that one wish can take; it has at least one."""

    pre: str | None = None  # before a noun
    post: str | None = None  # after it
    np: str | None = None  # a noun phrase
    head: str | None = None  # the noun itself
    sentence: str | None = None
    is_had: bool = False  # something that a row has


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


class Speaker:
    """In training wording it is loose: it may say "about 7" for 7pm. In held-out wording it says what it means."""

    def __init__(
        self,
        lexicon: Lexicon,
        wording: Split,
        random: Random,
        alike: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._alike = alike or {}
        self.lexicon, self.draw, self.grammar = lexicon, random, Grammar(wording, random)
        self.profiles = dict(lexicon.profiles)
        self._loose = wording == "train"
        self._things = [noun.removesuffix("s") for noun in row_nouns(lexicon.domain)[:2]] or ["place"]
        self._marks: list[tuple[Role, str | None]] = []
        self.labels: set[str] = set()
        self.move: a.AgentAct | None = None

    def say(self, acts: Sequence[a.UserAct], move: a.AgentAct | None) -> Utterance:
        self.begin(move)
        return self.finish(self.sentences(acts))

    def begin(self, move: a.AgentAct | None) -> None:
        self._marks, self.labels, self.move = [], set(), move

    def sentences(self, acts: Sequence[a.UserAct]) -> list[str]:
        said: list[str] = []
        rest = list(acts)
        while rest:
            kinds = (a.Question,) if isinstance(rest[0], a.Question) else (a.Inform, a.Prefer)
            count = next((place for place, act in enumerate(rest) if not isinstance(act, kinds)), len(rest))
            run, rest = rest[: max(1, count)], rest[max(1, count) :]
            if count and isinstance(run[0], a.Question):
                said += self._questions([act for act in run if isinstance(act, a.Question)])
            elif count:
                said += self._wishes(self._fragments(run), corrects=a.Deny() in acts)
            else:
                said.append(self._plain(run[0]))
        return said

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
                text = f"{text[:gap]} {english_word(draw, 4)} {text[gap:]}"
            text = " ".join(text.split())
        text = re.sub(
            r"\ban? (?=(\x01\d+\x02)?(\w))", lambda m: "an " if m[2] in "aeiouAEIOU" else "a ", text
        )
        if self.chance(0.06):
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

    def rule(self, name: str, profile: Profile | None = None, role: Role = Role.ASK, **given: Filling) -> str:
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
        is_shared = sum(other.topic is profile.topic for other in self.lexicon.profiles.values()) > 1
        return (
            profile.label
            if not choices or self.chance(0.5 if self._loose or not is_shared else 1)
            else self.draw.choice(choices)
        )

    def stranger(self, profile: Profile, draw: Random, odd_share: float = 0.03) -> str:
        """A value that the column lacks. An odd one is any words at all."""
        if profile.quantity:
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
                said = f"{draw.choice(_QUALIFIERS)} {draw.choice(profile.values or [said])}"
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

    def _thing(self) -> str:
        return self.grammar.say("thing", {}) if self.loosely(0.55) else self.draw.choice(self._things)

    def free_thing(self) -> str:
        """A noun for a row that is no value of the table."""
        thing = self._thing()
        is_value = any(e.sense <= Sense.SYNONYM for e in self.lexicon.entries.get(key(split(thing)), ()))
        return "place" if is_value else thing

    def _either(self, rule: str, other: str, share: float) -> str:
        return other if other in self.grammar.rules and self.chance(share) else rule

    def _plain(self, act: a.UserAct) -> str:
        move, name = self.move, str(act.__struct_config__.tag)
        match act:
            case a.DontCare() | a.DontKnow() | a.Options():
                profile = self.profiles[act.slot]
                if act.slot == asked_slot(move) and isinstance(move, a.Request) and self.chance(0.7):
                    self.labels.add(name)
                    return self.rule("options.asked" if name == "options" else name)
                role, plural = (Role.OPTIONS, "s" * self.chance(0.7)) if name == "options" else (Role.ANY, "")
                rule = (
                    "options" if role == Role.OPTIONS else self._either("any", f"any.{_kind(profile)}", 0.5)
                )
                rule = self._either(rule, f"any.{profile.topic.name}", 0.1) if role == Role.ANY else rule
                noun = self.noun(profile).removesuffix("s") + "s" if plural else self.noun(profile)
                return self.rule(rule, profile, role, n=self.mark(noun, role, profile))
            case a.Compare():
                return self.rule(
                    "compare", a=self.adjective(self.profiles[act.slot], act.value, Role.COMPARE)
                )
            case a.Pick():
                return self.rule("pick", **self.places(act.index))
            case a.Affirm() if isinstance(move, a.Offer):
                rule = self.draw.choice(("affirm.offer", "book", "affirm" if self._loose else "book"))
            case a.Deny() if isinstance(move, a.Offer | a.ReqMore | a.Book):
                rule = self._either("deny", "deny.offer" if isinstance(move, a.Offer) else "deny.more", 0.7)
            case _:
                rule = name
        self.labels |= {name, "book"} if rule == "book" else {name}
        return self.rule(rule)

    def places(self, index: int) -> dict[str, Filling]:
        ordinal = ORDINALS[index - 1] if index <= len(ORDINALS) else f"{index}th"
        ordinal = (
            self.draw.choice(("last", "top", "middle", "1st", "2nd", "3rd"))
            if self.loosely(0.25)
            else ordinal
        )
        number = write_number(index, self.draw)
        return {"o": lambda: self.mark(ordinal, Role.PICK), "k": lambda: self.mark(number, Role.PICK)}

    def _questions(self, acts: Sequence[a.Question]) -> list[str]:
        profile = self.profiles[acts[0].slot]
        if len(acts) == 1 and self._loose and (acts[0].value or _kind(profile) == "flag"):
            said = self.mark(acts[0].value or self.noun(profile), Role.ASK, profile)
            if _kind(profile) in ("flag", "list") and profile.topic.name != "cuisine":
                return [self.rule("ask.has", v=said)]
            return [self.rule("ask.is", v=said, post=lambda: self._form("post", profile, said))]
        if len(acts) == 1 and (rule := self._either("ask", f"ask.{profile.topic.name}", 0.4)) != "ask":
            return [self.rule(rule, profile, n=lambda: self.mark(self.noun(profile), Role.ASK, profile))]
        *others, last = (
            self.mark(self.noun(self.profiles[q.slot]), Role.ASK, self.profiles[q.slot]) for q in acts
        )
        joint = self.draw.choice((" and ", " and ", " and the ", ", and ", ", "))
        rule = self._either("ask", f"ask.{_kind(profile)}", 0.15 * (not others))
        return [self.rule(rule, n=", ".join(others) + joint * bool(others) + last)]

    def adjective(self, profile: Profile, direction: Direction, role: Role, degree: int | None = None) -> str:
        """ "cheapest" or "lowest price", in the degree that the role calls for: 0 plain, 1 more, 2 most."""
        degree = (
            {Role.FURTHER: 1, Role.TOO: 0}.get(role, self.draw.choice((1, 2))) if degree is None else degree
        )
        own = [one for one in profile.topic.adjectives if one.direction == direction]
        is_shared = sum(other.topic is profile.topic for other in self.lexicon.profiles.values()) > 1
        if own and self.chance(0.75):
            said = self.draw.choice(own)[degree]
            opposite = [
                one for one in profile.topic.adjectives if one.direction != direction and " " in one.more
            ]
            if opposite and degree and self.chance(0.15):
                said = f"{('less', 'least')[degree - 1]} {self.draw.choice(opposite).plain}"
            is_vague = profile.topic.name in ("rating", "stars") and (degree == 0 or self.chance(0.6))
            named = is_vague or self.loosely(0.1) or (is_shared and not self._loose)
            return self.mark(f"{said} {self.noun(profile)}" if named else said, role, profile)
        fewer = {"low": ("few", "less", "least"), "high": ("lots of", "more", "most")}[direction]
        return self.mark(
            f"{(fewer if self.loosely(0.25) else _GENERAL[direction])[degree]} {self.noun(profile)}",
            role,
            profile,
        )

    def _fragments(self, acts: Sequence[a.UserAct]) -> list[Fragment]:
        informs, fragments = [act for act in acts if isinstance(act, a.Inform)], []
        for act in acts:
            if isinstance(act, a.Prefer):
                fragments.append(self._preference(self.profiles[act.slot], act.value, len(acts) > 1))
            elif isinstance(act, a.Inform) and act in informs:
                ends = [other for other in informs if other.slot == act.slot and other.op in (">=", "<=")]
                is_between = len(ends) == 2 and act in ends and ends[0].op != ends[1].op and self.chance(0.8)
                taken = sorted(ends, key=lambda end: end.op == "<=") if is_between else [act]
                informs = [other for other in informs if other not in taken]
                fragments.append(self.fragment(self.profiles[act.slot], taken))
        return fragments

    def _preference(self, profile: Profile, direction: Direction, in_company: bool) -> Fragment:
        degree = 0 if self.loosely(0.45) else 2
        said = self.adjective(profile, direction, Role.PREFER, degree)
        if in_company and self.loosely(0.8):
            has_noun = " " in said and not re.search("\x02(most|least) \\w+\x03", said)
            return (
                Fragment(post=f"with {('a', '', 'the')[degree]} {said}") if has_noun else Fragment(pre=said)
            )
        return Fragment(sentence=self.rule("prefer" if degree else "prefer.plain", a=said))

    def _form(self, form: str, profile: Profile, said: str) -> str:
        names = [f"{form}.{profile.topic.name}", f"{form}.{_kind(profile)}", f"{form}.number", f"{form}.text"]
        is_shared = sum(other.topic is profile.topic for other in self.lexicon.profiles.values()) > 1
        must_name = is_shared and profile.name != asked_slot(self.move) and not self.loosely(0.5)
        skipped = 2 if must_name and profile.is_ordered else int(self.loosely(0.1) and not profile.is_detail)
        rule = self.grammar.first(
            *(name for name in names[skipped:] if profile.is_ordered or "number" not in name)
        )
        return self.rule(rule, profile, v=said) if rule else said

    def fragment(self, profile: Profile, informs: Sequence[a.Inform]) -> Fragment:
        wish = Constraint(informs[0].slot, informs[0].value, informs[0].op)
        if profile.slot.type == "yes/no":
            is_wanted = (meaning(wish.values[0], profile.slot) == 1) != (wish.op == "!=")
            said = self.mark(self.noun(profile), Role.IS if is_wanted else Role.NOT, profile)
            if not is_wanted:
                return Fragment(sentence=self.rule("not.flag", v=said))
            pre = self._form("pre", profile, said) if self.loosely(0.1) else None
            return Fragment(
                pre, self._form("post", profile, said), self._form("np", profile, said), is_had=True
            )
        if (
            profile.is_ordered
            and wish.op != "!="
            and len(wish.values) == 1
            and (found := self._compared(profile, informs))
        ):
            return found
        role = Role.NOT if wish.op == "!=" else Role.IS
        if wish.op == "contains" and not self._reads_as_part(profile, spell(wish.values[0])):
            return Fragment(
                sentence=self.rule(
                    "contains", profile, v=self.mark(spell(wish.values[0]), Role.CONTAINS, profile)
                )
            )
        said = self.value(wish.values[0], role, profile)
        for place, value in enumerate(wish.values[1:], 2):
            joint = self.rule("both" if wish.op == "all" else "or") if place == len(wish.values) else ","
            said += f" {joint} {self.value(value, role, profile)}"
        if role == Role.NOT:
            if self.loosely(0.25) and _kind(profile) != "list":
                return Fragment(sentence=self.rule("not.post", post=self._form("post", profile, said)))
            rule = "not.flag" if profile.topic.name == "feature" and self.loosely(0.6) else "not"
            named = (
                f"{said} {self.noun(profile)}" if self.chance(0.9 if profile.is_ordered else 0.2) else said
            )
            return Fragment(sentence=self.rule(rule, profile, v=named))
        topic = profile.topic.name
        stands_before = (
            topic in "other kind cuisine genre brand colour price size stars count year language".split()
        )
        return Fragment(
            self._form("pre", profile, said)
            if stands_before or (topic != "name" and self.loosely(0.12))
            else None,
            self._form("post", profile, said),
            said
            if profile.name == asked_slot(self.move) and self.chance(0.5)
            else self._form("np", profile, said),
            said
            if topic in ("kind", "genre", "brand") or (topic in ("name", "other") and self.loosely(0.3))
            else None,
            is_had=topic in ("feature", "count", "stars"),
        )

    def _reads_as_part(self, profile: Profile, said: str) -> bool:
        """Whether the words alone can only mean "contains", as a maker's name among cars' names does."""
        entries = self.lexicon.entries.get(key(split(said)), ())
        is_asked = profile.name == asked_slot(self.move)
        return not entries and (is_asked or self._loose) and len(said) > 3 and self.chance(0.85)

    def value(self, value: object, role: Role, profile: Profile) -> str:
        said = spell(value)  # pyright: ignore[reportArgumentType]
        if profile.is_ordered and not isinstance(number := meaning(said, profile.slot), str):
            return self._amount(number, role, profile)
        others = (
            [*synonyms(said), *profile.slot.synonyms.get(said, ())] if profile.topic.name != "name" else []
        )
        if others and self.loosely(0.4):
            said = self.draw.choice(others)
        elif profile.topic.name in ("kind", "genre", "other") and said.isalpha() and self.loosely(0.1):
            said += "s"
        elif profile.topic.name == "price" and said.endswith(("e", "p")) and self.loosely(0.3):
            said += "ly"
        return self.mark(said, role, profile)

    def _amount(self, number: float, role: Role, profile: Profile, unit_share: float = 0.75) -> str:
        if (others := profile.topic.words.get(spell(number))) and role == Role.IS and self.loosely(0.25):
            return self.mark(self.draw.choice(others), role, profile)
        said = self.mark(write_amount(number, profile, self.draw, self._loose), role, profile)
        if not (profile.units and self.chance(unit_share if profile.domain else 0.9)):
            return said
        unit = self.draw.choice(profile.units) if self.loosely(0.5) else profile.units[0]
        unit = "hours" if profile.topic.name == "duration" and self.loosely(0.4) else unit
        return (
            said
            + ("-" if self.loosely(0.05) else " ")
            + (unit.removesuffix("s") if self.loosely(0.2) else unit)
        )

    def _compared(self, profile: Profile, informs: Sequence[a.Inform]) -> Fragment | None:
        """A range, or an "exactly" or "about". None if the amount is to be said bare."""
        numbers = [meaning(Constraint(act.slot, act.value).values[0], profile.slot) for act in informs]
        roles = [_RANGES.get(act.op, Role.EXACTLY) for act in informs]
        if roles == [Role.EXACTLY]:
            bare_misleads = profile.is_continuous and profile.topic.bare != "=" and not self._loose
            if not (bare_misleads or self.loosely(0.25)):
                return None
            roles = [Role.ABOUT] if self.loosely(0.6) else roles
        amounts = [
            self._amount(number, role, profile, 0.2 if place < len(roles) else 0.8)
            for place, (number, role) in enumerate(zip(numbers, roles, strict=True), 1)
            if not isinstance(number, str)
        ]
        if len(amounts) < len(informs):
            return None
        rule = "between" if len(amounts) > 1 else roles[0].name.lower()
        is_when = profile.slot.type != "number" or (profile.topic.name == "year" and self.chance(0.7))
        ends: dict[str, Filling] = {"x": amounts[0], "y": amounts[-1]}
        for name, direction in (("less", "low"), ("more", "high")):
            if own := [one.more for one in profile.topic.adjectives if one.direction == direction]:
                ends[name] = self.draw.choice(own)
        said = self.rule(self._either(rule, f"{rule}.when", is_when), **ends)
        if not (profile.domain or profile.units or profile.slot.type != "number" or "$" in said):
            return Fragment(post=f"with {profile.label} {said}")  # a bare number would be about some column
        has_unit = profile.units and not said.endswith("\x03") and self.loosely(0.6)
        phrase = self.rule("range.unit", v=said) if has_unit else self._form("range", profile, said)
        return Fragment(post=said if profile.name == asked_slot(self.move) and self.chance(0.6) else phrase)

    def _wishes(self, fragments: list[Fragment], corrects: bool) -> list[str]:
        said = [fragment.sentence for fragment in fragments if fragment.sentence]
        rest = [fragment for fragment in fragments if not fragment.sentence]
        while rest:
            count = len(rest) if self.chance(0.6) else self.draw.randint(1, len(rest))
            said.insert(
                self.draw.randint(0, len(said)) if self.chance(0.3) else 0,
                self._sentence(rest[:count], corrects),
            )
            rest = rest[count:]
        return said

    def _sentence(self, fragments: list[Fragment], corrects: bool) -> str:
        def joined(parts: Sequence[str | None], rule: str = "and") -> str:
            return "".join(f" {self.rule(rule) if place else ''} {part}" for place, part in enumerate(parts))

        draw, is_answer = self.draw.random(), isinstance(self.move, a.Request | a.Confirm | a.Offer)
        phrases = [fragment.np or fragment.post or fragment.pre for fragment in fragments]
        if (
            all(f.np for f in fragments)
            and (corrects or self.loosely(0.15))
            and draw < 0.5
            and len(fragments) == 1
        ):
            profile = self.profiles.get(self._marks[-1][1] or "")
            return self.rule(
                "change", item=joined(phrases), noun=lambda: self.noun(profile) if profile else "booking"
            )
        if draw < (0.4 if is_answer else 0.12):
            return ", ".join(map(str, phrases)) if self.chance(0.6) else joined(phrases)
        if all(f.is_had for f in fragments) and self.loosely(0.5):
            return self.rule("wish.has", item=joined(phrases, "both"))
        if all(f.post or f.pre for f in fragments) and draw < (0.6 if is_answer else 0.3):
            return self.rule(
                "wish.post",
                item=joined([f.pre if f.pre and self.loosely(0.4) else f.post or f.pre for f in fragments]),
            )
        if fragments[0].np and draw < (0.8 if is_answer else 0.5):
            return self.rule(
                "wish", item=joined([fragments[0].np, *(f.post or f.pre for f in fragments[1:])])
            )
        head = next((f for f in fragments if f.head and self.chance(0.6)), None)
        before = [f for f in fragments if f is not head and f.pre and (not f.post or self.chance(0.7))]
        after = [f.post for f in fragments if f is not head and f not in before]
        parts: dict[str, Filling] = {"pre": " ".join(f.pre or "" for f in before), "post": joined(after)}
        if head:
            article = self.draw.choice(("a", "a", "an", "any", "some", "the", ""))
            return self.rule("wish", item=f"{article} {parts['pre']} {head.head} {parts['post']}")
        if self.loosely(0.25):
            return self.rule(
                "wish.plural", item=self.rule("item.plural", things=self.free_thing() + "s", **parts)
            )
        return self.rule("wish", item=self.rule("item", thing=self.free_thing(), **parts))


def _kind(profile: Profile) -> str:
    return "flag" if profile.slot.type == "yes/no" else profile.slot.type
