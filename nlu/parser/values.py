"""What the tagged spans of one message ask for, as acts with confidences."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from ...agent import acts as a
from ...agent.stages.non_task_acts import listed_rows
from ...kb.constraints import Constraint
from ...kb.tables.values import normal, spell
from ..ontology.lexicon import Lexicon, Scan
from ..ontology.slot_profiles import Profile
from ..quantities.reading import Interval, Reading, read_place
from ..text.tokens import FUNCTION_WORDS, WORDS, key, split
from .contact_details import written_out
from .labels import NO_SLOT, PICK, REFERENCE, asked_slot
from .linking import Link, Linker
from .normalisation import Normaliser, spelt
from .tagger import Span, Tagging

_POSSIBLE, _RIVAL = (
    0.01,
    0.35,
)  # chances of a slot: worth reading, and as a share of the best worth asking about
_UNLISTED, _UNREAD = (
    0.3,
    0.05,
)  # what a slot's chance counts for if the column lacks the words, or cannot read them
_NEARLY_INSIDE, _SURELY_INSIDE = 0.05, 0.9  # chances that a word at the edge of a span is in it
_DEDUCED, _HAZY, _MOST_HOURS = 0.8, 0.8, 12


class Heard(NamedTuple):
    act: a.UserAct
    span: Span


class Message:
    """The record that the stages share. `held` has the numbers that relative words count from."""

    def __init__(
        self, scan: Scan, tagging: Tagging, context: Sequence[a.AgentAct], held: Mapping[str, float]
    ) -> None:
        self.scan, self.tagging, self.held = scan, tagging, dict(held)
        self.move, self.listed = context[-1] if context else None, listed_rows(context)
        self.asked = asked_slot(self.move)
        self.hours: Interval | None = None  # a part of the day, as in "tonight"
        self.about: str | None = None  # the name of the row that its questions are about


class ValueReader:
    def __init__(self, lexicon: Lexicon, linker: Linker, normaliser: Normaliser) -> None:
        self._lexicon, self._profiles, self._domain = lexicon, lexicon.profiles, lexicon.domain
        self._linker, self._normaliser = linker, normaliser

    def read(self, message: Message, spans: Sequence[Span]) -> list[Heard]:
        spans, found = self._joined(message, self._apart(message.scan, spans)), []
        # Days come before times, and starts before ends, since each may settle what the next means.
        for span in sorted(
            spans, key=lambda span: (self._type(span) != "date", span.slot in self._normaliser.starts)
        ):
            found += [Heard(act, span) for act in self._acts(message, span, spans)]
        return sorted(found, key=lambda heard: heard.span.start)

    def _type(self, span: Span) -> str:
        return self._profiles[span.slot].slot.type if span.slot in self._profiles else ""

    def _reading(self, message: Message, start: int, stop: int, profile: Profile) -> Reading | None:
        said = (
            named.value
            if (named := self._linker.whole(message.scan, start, stop, profile)) and profile.is_ordered
            else None
        )
        text = message.scan.quote(start, stop) if said is None else str(said)
        return self._normaliser.read(text, profile, message.held, message.hours)

    def _apart(self, scan: Scan, spans: Sequence[Span]) -> list[Span]:
        """The tagger weighs each span alone. Of two that are no choice or range, one may be for another slot."""
        spans = list(spans)
        for first, second in combinations(range(len(spans)), 2):
            one, other = spans[first], spans[second]
            between, profile = scan.words[one.stop : other.start], self._profiles.get(one.slot)
            if not profile or profile.slot.type == "list" or (one.slot, one.role) != (other.slot, other.role):
                continue
            is_a_choice = any(word in between for word in WORDS["or"]) or set(between) <= {
                ",",
                *WORDS["also"],
            }
            if is_a_choice or key(scan.words[one.start : one.stop]) == key(
                scan.words[other.start : other.stop]
            ):
                continue
            taken = {span.slot for span in spans}
            moves = [
                (chance / spans[place].slots[one.slot], place, name)
                for place in (first, second)
                for name, chance in spans[place].slots.items()
                if name not in taken
            ]
            if moves and (best := max(moves))[0] > _POSSIBLE:
                _, place, name = best
                spans[place] = spans[place]._replace(
                    slots={name: 1.0}, certainty=spans[place].certainty * _DEDUCED
                )
        return spans

    def _joined(self, message: Message, spans: Sequence[Span]) -> list[Span]:
        """Each amount with as many of its doubtful neighbours as the grammar reads with it."""
        found: list[Span] = []
        for span, limit in zip(
            spans, [*(span.start for span in spans[1:]), len(message.scan.words)], strict=False
        ):
            if not (profile := self._profiles.get(span.slot)) or not profile.is_ordered:
                goes_on = (
                    profile
                    and profile.is_detail
                    and found
                    and (found[-1].stop, found[-1].slot) == (span.start, span.slot)
                )
                found.append(found.pop()._replace(stop=span.stop) if goes_on else span)
                continue
            start, stop, inside = span.start, span.stop, message.tagging.inside
            while start > (found[-1].stop if found else 0) and inside[start - 1] > _NEARLY_INSIDE:
                start -= 1
            while stop < limit and inside[stop] > _NEARLY_INSIDE:
                stop += 1
            sure = [place for place in range(span.start, span.stop) if inside[place] > _SURELY_INSIDE]
            ends = [(start, stop), (start, span.stop), (span.start, stop), span[:2]]
            ends += [(span.start - 1, span.stop)] * (
                span.start > (found[-1].stop if found else 0)
            )  # "between"
            ends += [(span.start, sure[-1] + 1), (sure[0], span.stop)] if sure else []
            for first, last in dict.fromkeys(ends):
                if self._reading(message, first, last, profile):
                    span = span._replace(start=first, stop=last)
                    break
            earlier = found[-1] if found and span.start - found[-1].stop <= 3 else None
            is_its_end = earlier and self._normaliser.starts.get(span.slot) == earlier.slot
            if earlier and (is_its_end or (earlier.slot, earlier.role) == (span.slot, span.role)):
                whole = self._reading(message, earlier.start, span.stop, self._profiles[earlier.slot])
                if whole and (not is_its_end or (profile.slot.type == "date" and _is_a_range(whole.days))):
                    span = found.pop()._replace(stop=span.stop, **{"role": ""} if is_its_end else {})
            found.append(span)
        return found

    def _acts(self, message: Message, span: Span, spans: Sequence[Span]) -> Sequence[a.UserAct]:
        said = message.scan.quote(span.start, span.stop)
        if span.slot == REFERENCE:
            return [a.Reference(said)]
        if place := self._picked(message, span):
            return self._of_a_listed_row(message, span, place)
        options = sorted(self._options(message, span), key=lambda option: -option[0])
        if not options or options[0][1] is None:
            is_empty = span.slot == PICK or all(
                word in FUNCTION_WORDS or not word[0].isalnum()
                for word in message.scan.words[span.start : span.stop]
            )
            return (
                []
                if is_empty or message.scan.is_thing(span.start, span.stop)
                else [a.Unsearchable(said, span.role in ("?", "about"))]
            )
        (weight, profile, links, reading), *others = options
        assert profile
        share = weight / sum(option[0] for option in options)
        acts = [_informed(profile, link, span.certainty * share) for link in links]
        if span.role == "about" and links[0].is_listed and isinstance(links[0].value, str):
            message.about = links[0].value
        if span.role == "?" and isinstance(message.move, a.Offer | a.Book | a.Results | a.NoMatch):
            return [
                a.Question(
                    profile.name,
                    spell(Constraint("", links[0].value).values[0]) if profile.slot.type == "list" else None,
                )
            ]
        if profile.slot.use == "show":
            return [a.Unsearchable(said)]
        if reading and reading.is_doubtful and isinstance(links[0].value, tuple):
            return [a.Ambiguous(said, tuple(a.Inform(profile.name, one) for one in links[0].value[:5]))]
        rivals = [
            (p, ls)
            for w, p, ls, _ in others
            if p and w > _RIVAL * weight and len(ls) == 1 and ls[0].is_listed
        ]
        is_taken = {other.slot for other in spans if other is not span}
        rivals = [
            _informed(p, ls[0], None) for p, ls in rivals if p.name not in is_taken and p.slot.use == "search"
        ]
        is_both = reading and reading.days and reading.times  # "in an hour" is a day and a time
        if rivals and not is_both and len(acts) == 1 and links[0].is_listed and profile.name != message.asked:
            return [a.Ambiguous(said, (a.scored(acts[0], None), *rivals))]
        if reading:
            return self._with_what_follows(message, span, profile, reading, spans, acts)
        return self._name_parts(acts[0]) if profile.slot.kind == "name" else acts

    def _name_parts(self, act: a.Inform) -> list[a.Inform]:
        """A whole name, where the booking has a slot for the first name and one for the last."""
        first, _, last = str(act.value).rpartition(" ")
        pair = next(
            ((start, end) for end, start in self._normaliser.starts.items() if act.slot in (start, end)), None
        )
        return (
            [replace(act, slot=pair[0], value=first), replace(act, slot=pair[1], value=last)]
            if pair and first
            else [act]
        )

    def _options(
        self, message: Message, span: Span
    ) -> Iterator[tuple[float, Profile | None, list[Link], Reading | None]]:
        """Each slot that could take the words, weighed by the tagger's chance and by how well they fit it."""
        for name, chance in span.slots.items():
            profile = self._profiles.get(name)
            if name == NO_SLOT:
                yield chance * _UNLISTED, None, [], None
            elif profile and chance > _POSSIBLE and profile.slot.type != "yes/no":
                reading = (
                    self._reading(message, span.start, span.stop, profile) if profile.is_ordered else None
                )
                links = (
                    self._amounts(message, span, profile, reading)
                    if profile.is_ordered
                    else self._words(message, span, profile)
                )
                if links:
                    fit = (
                        links[0].confidence
                        if links[0].is_listed
                        else _UNLISTED
                        if reading or not profile.is_ordered
                        else _UNREAD
                    )
                    yield chance * fit, profile, links, reading
                else:
                    yield chance * _UNREAD, None, [], None

    def _amounts(self, message: Message, span: Span, profile: Profile, reading: Reading | None) -> list[Link]:
        links = (
            self._normaliser.links(reading, span.role, profile, profile.name == message.asked)
            if reading
            else []
        )
        if links or not profile.is_detail:
            return links
        # The agent explains what it needs.
        return [Link(f"“{message.scan.quote(span.start, span.stop)}”", is_listed=False)]

    def _words(self, message: Message, span: Span, profile: Profile) -> list[Link]:
        scan, is_refused = message.scan, span.role == "!="
        if profile.is_detail:
            link = self._linker.whole(scan, span.start, span.stop, profile) or Link(
                scan.quote(span.start, span.stop)
            )
            link = link._replace(value=written_out(str(link.value))) if profile.slot.kind == "email" else link
        elif profile.weekdays and (days := self._weekdays(message, span, profile)):
            link = Link(days if days[1:] else days[0])
        else:
            link = self._linker.link(scan, span.start, span.stop, profile)
        if is_refused and link.op == "contains":
            holders = self._lexicon.values_with(split(str(link.value)), profile.name)[: a.MAX_VALUES]
            link = link._replace(value=tuple(profile.values[place] for place in holders) or link.value)
        is_hazy = span.role == "~" and self._domain.task.finds
        return [
            link._replace(
                op="!=" if is_refused else link.op, confidence=link.confidence * (_HAZY if is_hazy else 1)
            )
        ]

    def _weekdays(self, message: Message, span: Span, profile: Profile) -> tuple[str, ...]:
        """The table's words for "tomorrow", if its days are the days of the week."""
        is_named = self._linker.whole(message.scan, span.start, span.stop, profile)
        reading = None if is_named else self._reading(message, span.start, span.stop, profile)
        days = [
            day
            for one in (reading.days if reading else ())
            for day in range(int(one.low), int(one.high) + 1)[:7]
        ]
        return tuple(dict.fromkeys(profile.weekdays[date.fromordinal(day).weekday()] for day in days))

    def _with_what_follows(
        self,
        message: Message,
        span: Span,
        profile: Profile,
        reading: Reading,
        spans: Sequence[Span],
        acts: list[a.Inform],
    ) -> list[a.Inform]:
        """A day may bring its time or a time its day, and "10 to 14 March" is a check-in and a check-out."""
        kind, confidence = profile.slot.type, acts[0].confidence
        end = next((end for end, start in self._normaliser.starts.items() if start == profile.name), None)
        if (
            end
            and kind == "date"
            and _is_a_range(reading.days)
            and span.role == ""
            and self._has_two_ends(message, span, profile)
        ):
            acts = [
                a.Inform(name, spelt(day, profile), confidence=confidence)
                for name, day in zip((profile.name, end), reading.days[0], strict=True)
            ]
        if acts[0].op == "=" and not isinstance(acts[0].value, tuple):
            if isinstance(number := self._domain.meaning(profile.name, acts[0].value), float) and end:
                message.held[profile.name] = number
        other = {"date": "time", "time": "date"}.get(kind)
        if kind == "date" and _is_a_range(reading.times):
            message.hours = reading.times[0]
        partners = [
            p
            for p in self._profiles.values()
            if p.slot.type == other and p.slot.use == "search" and not p.slot.past
        ]
        partners.sort(
            key=lambda p: (
                (p.topic.name == "arriving" or p.name in self._normaliser.starts)
                != (profile.name in self._normaliser.starts)
            )
        )
        is_vague = other == "time" and any(high - low > _MOST_HOURS * 60 for low, high in reading.times)
        if partners and not is_vague and span.role != "!=" and all(self._type(one) != other for one in spans):
            links = self._normaliser.links(reading._replace(op=None), "", partners[0])
            acts = [*acts, *(_informed(partners[0], link, confidence) for link in links)]
        return acts

    def _has_two_ends(self, message: Message, span: Span, profile: Profile) -> bool:
        """As "Friday to Sunday" has, and "next week" has not."""
        return any(
            self._reading(message, span.start, cut, profile)
            and self._reading(message, cut + 1, span.stop, profile)
            for cut in range(span.start + 1, span.stop - 1)
        )

    def _picked(self, message: Message, span: Span) -> int | None:
        """The place of the listed row that a span points at, by its place or by a cell that is its alone."""
        said, count = message.scan.quote(span.start, span.stop), len(message.listed)
        if span.slot == PICK:
            count = len(message.move.readings) if isinstance(message.move, a.Choose) else count
            return read_place(said, count) if count else None
        profile = self._profiles.get(span.slot)
        is_a_wish = profile and (
            profile.is_detail
            or (profile.is_searchable and not profile.is_ordered and profile.topic.name != "name")
        )
        if is_a_wish or span.role or len(message.tagging.spans) > 1 or not message.listed:
            return None
        places = [
            n
            for n, row in enumerate(message.listed, 1)
            if normal(said) in (normal(spell(cell)) for cell in row.values() if cell is not None)
        ]
        return places[0] if len(places) == 1 else None

    def _of_a_listed_row(self, message: Message, span: Span, place: int) -> list[a.UserAct]:
        if span.role not in ("!=", "about") or place > len(message.listed):
            return [] if span.role == "!=" else [a.Pick(place)]
        row, domain = message.listed[place - 1], self._domain
        if (name := row.get(title := domain.tasks_in(row)[0].name_column)) is None:
            return []
        if span.role == "about":
            message.about = spell(name)
            return [a.Pick(place)]
        is_its_own = (
            title in domain.searchable and sum(other.get(title) == name for other in message.listed) == 1
        )
        return [a.Inform(title, name, "!=", round(span.certainty, 3)) if is_its_own else a.Repeat()]


def _is_a_range(found: Sequence[Interval]) -> bool:
    return len(found) == 1 and found[0].low < found[0].high


def _informed(profile: Profile, link: Link, chance: float | None) -> a.Inform:
    act = a.Inform(profile.name, link.value, link.op)
    return act if chance is None else replace(act, confidence=round(min(chance * link.confidence, 0.99), 3))
