"""One wish in words, in each of the forms that it can take in a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...agent import acts as a
from ...kb.constraints import Constraint
from ...kb.spec.schema import Direction
from ...kb.tables.values import meaning, spell
from ..models.features import asked_slot
from ..models.labels import OPS, Role
from ..ontology.lexicon import Sense, synonyms
from ..ontology.slot_profiles import Adjective, Profile
from ..text.grammar import Filling
from ..text.tokens import key, split
from .amounts import write_amount
from .utterance_builder import UtteranceBuilder

_RANGES = {op: role for role, op in OPS.items() if op[0] in "<>"}
_BARE_NUMBERS = ("price", "people", "year", "rating")
_GENERAL: dict[Direction, Adjective] = {
    "low": Adjective("low", "lower", "lowest", "low"),
    "high": Adjective("high", "higher", "highest", "high"),
}


class Fragment(NamedTuple):
    """The forms that one wish can take; it has at least one."""

    pre: str | None = None  # before a noun
    post: str | None = None  # after it
    np: str | None = None  # a noun phrase
    head: str | None = None  # the noun itself
    sentence: str | None = None
    is_had: bool = False  # something that a row has


class ConstraintBuilder(UtteranceBuilder):
    def adjective(self, profile: Profile, direction: Direction, role: Role, degree: int | None = None) -> str:
        """Such as "cheapest" or "lowest price". The degree is 0 for plain, 1 for more and 2 for most."""
        degree = (
            {Role.FURTHER: 1, Role.TOO: 0}.get(role, self.draw.choice((1, 2))) if degree is None else degree
        )
        own = [one for one in profile.topic.adjectives if one.direction == direction]
        if own and self.chance(0.75):
            said = self.draw.choice(own)[degree]
            opposite = [
                one for one in profile.topic.adjectives if one.direction != direction and " " in one.more
            ]
            if opposite and degree and self.chance(0.15):
                said = f"{('less', 'least')[degree - 1]} {self.draw.choice(opposite).plain}"
            is_vague = profile.topic.name in ("rating", "stars") and (degree == 0 or self.chance(0.6))
            named = is_vague or self.loosely(0.1) or (profile.shares_topic and not self._loose)
            return self.mark(f"{said} {self.noun(profile)}" if named else said, role, profile)
        fewer = {"low": ("few", "less", "least"), "high": ("lots of", "more", "most")}[direction]
        if profile.topic.bare == {"low": "<=", "high": ">="}[direction] and self.chance(0.6):
            fewer = ("good", "better", "best")
        return self.mark(
            f"{(fewer if self.loosely(0.4) else _GENERAL[direction])[degree]} {self.noun(profile)}",
            role,
            profile,
        )

    def fragments(self, acts: Sequence[a.UserAct]) -> list[Fragment]:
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

    def form(self, form: str, profile: Profile, said: str) -> str:
        names = [
            f"{form}.{profile.topic.name}",
            f"{form}.{kind_of(profile)}",
            f"{form}.number",
            f"{form}.text",
        ]
        must_name = profile.shares_topic and profile.name != asked_slot(self.move) and not self.loosely(0.5)
        if self._loose and self._needs_name(profile) and form != "pre" and (must_name or self.chance(0.5)):
            return self.rule("named.number", profile, v=said)
        skipped = 2 if must_name and profile.is_ordered else int(self.loosely(0.1) and not profile.is_detail)
        rule = self.grammar.first(
            *(name for name in names[skipped:] if profile.is_ordered or "number" not in name)
        )
        phrase = self.rule(rule, profile, v=said) if rule else said
        if self._loose and self._needs_name(profile) and len(phrase.replace(said, "").split()) < 3:
            return (
                self.rule("named.number", profile, v=said)
                if form != "pre"
                else f"{said} {self.noun(profile)}"
            )
        return phrase

    def _needs_name(self, profile: Profile) -> bool:
        """A number with no unit, said unasked, is taken for a price, a party, a year or a rating."""
        is_telling = profile.topic.name in _BARE_NUMBERS or profile.name == asked_slot(self.move)
        return profile.slot.type == "number" and not (is_telling or profile.units)

    def fragment(self, profile: Profile, informs: Sequence[a.Inform]) -> Fragment:
        wish = Constraint(informs[0].slot, informs[0].value, informs[0].op)
        if profile.slot.type == "yes/no":
            is_wanted = (meaning(wish.values[0], profile.slot) == 1) != (wish.op == "!=")
            said = self.mark(self.noun(profile), Role.IS if is_wanted else Role.NOT, profile)
            if not is_wanted:
                return Fragment(sentence=self.rule("not.flag", v=said))
            pre = self.form("pre", profile, said) if self.loosely(0.1) else None
            return Fragment(
                pre, self.form("post", profile, said), self.form("np", profile, said), is_had=True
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
            if self.loosely(0.25) and kind_of(profile) != "list":
                return Fragment(sentence=self.rule("not.post", post=self.form("post", profile, said)))
            rule = "not.flag" if profile.topic.name == "feature" and self.loosely(0.6) else "not"
            named = (
                f"{said} {self.noun(profile)}" if self.chance(0.9 if profile.is_ordered else 0.2) else said
            )
            return Fragment(sentence=self.rule(rule, profile, v=named))
        topic = profile.topic.name
        if not self._loose and topic not in ("origin", "destination") and self._fits_another(profile, wish):
            return Fragment(post=self._named_form(profile, said))
        stands_before = (
            topic in "other kind cuisine genre brand colour price size stars count year language".split()
        )
        return Fragment(
            self.form("pre", profile, said)
            if stands_before or (topic != "name" and self.loosely(0.12))
            else None,
            self.form("post", profile, said),
            said
            if profile.name == asked_slot(self.move) and self.chance(0.5)
            else self.form("np", profile, said),
            said
            if topic in ("kind", "genre", "brand") or (topic in ("name", "other") and self.loosely(0.3))
            else None,
            is_had=topic in ("feature", "count", "stars"),
        )

    def _fits_another(self, profile: Profile, wish: Constraint) -> bool:
        """Whether the values, said unasked, would not show which column is meant."""
        entries = (
            entry for value in wish.values for entry in self.lexicon.entries.get(key(split(spell(value))), ())
        )
        others = {entry.slot for entry in entries if entry.sense == Sense.VALUE} - {
            profile.name,
            self.lexicon.domain.task.name_column,
        }
        return bool(others) and profile.name != asked_slot(self.move)

    def _named_form(self, profile: Profile, said: str) -> str:
        phrases = (self.rule("post.text", profile, v=said, noun=profile.label) for _ in range(20))
        return next((phrase for phrase in phrases if profile.label in phrase), f"{profile.label} {said}")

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
        is_clear = (
            profile.topic.name in ("people", "rating")
            or profile.name == asked_slot(self.move)
            or unit_share < 0.5
        )
        if not (profile.units and self.chance(unit_share if is_clear else 1)):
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
        said = self.rule(self.either(rule, f"{rule}.when", is_when), **ends)
        if not (profile.domain or profile.units or profile.slot.type != "number" or "$" in said):
            return Fragment(post=f"with {profile.label} {said}")  # a bare number would be about some column
        has_unit = profile.units and not said.endswith("\x03") and self.loosely(0.6)
        phrase = self.rule("range.unit", v=said) if has_unit else self.form("range", profile, said)
        return Fragment(post=said if profile.name == asked_slot(self.move) and self.chance(0.6) else phrase)


def kind_of(profile: Profile) -> str:
    return "flag" if profile.slot.type == "yes/no" else profile.slot.type
