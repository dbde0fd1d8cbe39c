"""Settling a message's spans together, since the tagger weighs each alone."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import combinations

from ..ontology.slot_profiles import Profile
from ..quantities.reading import Interval, Reading
from ..text.tokens import FUNCTION_WORDS, WORDS, key
from .message import Message
from .normalisation import Normaliser
from .tagger import POSSIBLE, Span

_NEARLY_INSIDE, _SURELY_INSIDE = 0.05, 0.9  # chances that a word at the edge of a span is in it
_DEDUCED = 0.8  # the trust in a slot that was the tagger's second choice
_ALIKE = 0.1  # the chance with which a value takes the slot of the one that it is an alternative to
_LONGEST_JOINT = 3  # words between two parts of one amount


class SpanDecoder:
    def __init__(self, profiles: Mapping[str, Profile], normaliser: Normaliser) -> None:
        self._profiles, self._normaliser = profiles, normaliser

    def settled(self, message: Message, spans: Sequence[Span]) -> list[Span]:
        found: list[Span] = []
        for span, limit in zip(
            spans, [*(one.start for one in spans[1:]), len(message.scan.words)], strict=False
        ):
            if found and span.start < found[-1].stop:
                continue
            span = self._with_its_year(
                message, self._readable(message, span, found[-1].stop if found else 0, limit)
            )
            found[-1:] = (
                [whole]
                if found and (whole := self._joined(message, found[-1], span))
                else [*found[-1:], span]
            )
        for pair in combinations(range(len(found)), 2):
            self._part(message, found, *pair)
        return found

    def _readable(self, message: Message, span: Span, first: int, last: int) -> Span:
        """An amount or a name, with those of the doubtful words at its edges that can belong to it."""
        if not (profile := self._profiles.get(span.slot)) or not (
            profile.is_ordered or profile.slot.kind == "name"
        ):
            return span
        start, stop, inside = span.start, span.stop, message.tagging.inside
        while start > first and inside[start - 1] > _NEARLY_INSIDE:
            start -= 1
        while stop < last and inside[stop] > _NEARLY_INSIDE:
            stop += 1
        if not profile.is_ordered:  # a name goes on while its words have capitals
            scan, wider = message.scan, [*range(start, span.start), *range(span.stop, stop)]
            is_a_name = all(scan.quote(place, place + 1).istitle() for place in wider if place)
            span = span._replace(start=start or span.start, stop=stop) if is_a_name else span
            title = span.start - 1 - (scan.words[span.start - 1] == ".")
            return (
                span._replace(start=title)
                if title >= first and scan.words[title] in WORDS["titles"]
                else span
            )
        ends = [(start, stop), (start, span.stop), (span.start, stop), span[:2]]
        if wider := self._with_its_modifier(message, span, profile, first, last):
            return wider
        if span.stop < last and message.scan.words[span.stop] in profile.units:  # "an extra night"
            ends.insert(0, (start, span.stop + 1))
        if message.scan.words[span.stop - 1] in "()[]" and span.stop - span.start > 1:
            ends.append((span.start, span.stop - 1))
        ends.append((max(span.start - 1, first), span.stop))  # "between" is no part of its span
        if sure := [place for place in range(span.start, span.stop) if inside[place] > _SURELY_INSIDE]:
            ends += [(span.start, sure[-1] + 1), (sure[0], span.stop)]
        ways = [
            message,
            *[self._normaliser.supposing(message, profile)] * (message.tagging.acts["change"] > 0.5),
        ]
        readable = (
            one for one in dict.fromkeys(ends) for way in ways if self._normaliser.read(way, *one, profile)
        )
        start, stop = next(readable, span[:2])
        return span._replace(start=start, stop=stop)

    def _with_its_modifier(
        self, message: Message, span: Span, profile: Profile, first: int, last: int
    ) -> Span | None:
        """With a neighbour that the tagger left out and the grammar reads, as "early" in "early 2000s"."""
        words, read, inside = message.scan.words, self._normaliser.read, message.tagging.inside
        for place, ends in (
            (span.start - 1, (span.start - 1, span.stop)),
            (span.stop, (span.start, span.stop + 1)),
        ):
            is_free = first <= place < last and inside[place] <= _NEARLY_INSIDE
            if is_free and words[place].isalpha() and words[place] not in FUNCTION_WORDS:
                whole, own = read(message, *ends, profile), read(message, *span[:2], profile)
                if whole and own and not whole.op and _is_narrower(whole, own):
                    return span._replace(start=ends[0], stop=ends[1], role=span.role * (place == span.stop))
        return None

    def _joined(self, message: Message, earlier: Span, span: Span) -> Span | None:
        """One span, if the two are parts of one name, one amount or one range."""
        profile, whole = self._profiles.get(earlier.slot), earlier._replace(stop=span.stop)
        if not profile or span.start - earlier.stop > _LONGEST_JOINT:
            return None
        is_alike = (earlier.slot, earlier.role) == (span.slot, span.role)
        if not profile.is_ordered:
            return whole if profile.is_detail and is_alike and earlier.stop == span.start else None
        is_its_end = self._normaliser.starts.get(span.slot) == earlier.slot and profile.slot.type == "date"
        is_its_end |= (
            profile.slot.type == "date" and profile.is_detail and self._is_a_day(message, span, profile)
        )
        is_possible, tokens = span.slots.get(earlier.slot, 0) > POSSIBLE, message.scan.tokens
        is_one_word = " " not in message.scan.text[tokens[earlier.stop - 1].end : tokens[span.start].start]
        is_a_part = is_alike or (is_possible and is_one_word)
        is_stray = span.slot not in self._profiles and (is_possible or earlier.stop == span.start)
        if not (is_a_part or is_its_end or is_stray):
            return self._one_range(message, earlier, span) if is_one_word else None
        is_a_part |= is_stray and earlier.stop == span.start and profile.slot.type == "date"
        for start in (max(whole.start - 1, 0), whole.start):  # "between" is no part of its span
            if reading := self._normaliser.read(message, start, whole.stop, profile):
                found = {"date": reading.days, "time": reading.times}.get(profile.slot.type, reading.numbers)
                if is_a_range(found) or (is_a_part and start == whole.start):
                    return whole._replace(start=start, role=whole.role if is_a_part else "")
        return None

    def _one_range(self, message: Message, earlier: Span, span: Span) -> Span | None:
        """In "22-24 Jan" the first number is a day too, whatever the tagger took it for."""
        name = self._normaliser.starts.get(span.slot, span.slot)
        if not (profile := self._profiles.get(name)) or profile.slot.type != "date":
            return None
        reading = self._normaliser.read(message, earlier.start, span.stop, profile)
        is_whole = reading and is_a_range(reading.days)
        return span._replace(start=earlier.start, role="", slots={name: 1.0}) if is_whole else None

    def _is_a_day(self, message: Message, span: Span, profile: Profile) -> bool:
        """Whether a span that the tagger gave to a count can only be a day, as "the 7th" can."""
        other, said = self._profiles.get(span.slot), message.scan.quote(span.start, span.stop)
        is_a_count = not other or other.slot.type == "number"
        return (
            is_a_count and not said.isdecimal() and bool(self._normaliser.read(message, *span[:2], profile))
        )

    def _with_its_year(self, message: Message, span: Span) -> Span:
        """A day is read with the year that follows it, however the tagger marked that."""
        words, profile = message.scan.words, self._profiles.get(span.slot)
        stop = span.stop + 1 + (words[span.stop : span.stop + 1] == [","])
        year = "".join(words[stop - 1 : stop])
        if not (profile and profile.slot.type == "date" and len(year) == 4 and year.isdecimal()):
            return span
        short, whole = (self._normaliser.read(message, span.start, end, profile) for end in (span.stop, stop))
        years = [date.fromordinal(int(one.days[0].high)).year if one else 0 for one in (short, whole)]
        is_a_year = years[1] == int(year) and (
            years[1] >= years[0] - 1 or profile.slot.past or not profile.is_detail
        )
        return span._replace(stop=stop) if is_a_year and not (whole and whole.times) else span

    def _part(self, message: Message, spans: list[Span], first: int, second: int) -> None:
        """Of two values for one slot that are no choice, one is for another slot if the tagger allows it."""
        one, other, words = spans[first], spans[second], message.scan.words
        between, profile = words[one.stop : other.start], self._profiles.get(one.slot)
        if between in ([word] for word in WORDS["or"]) and profile and other.slots.get(one.slot, 0) > _ALIKE:
            spans[second] = other._replace(slots={one.slot: 1.0})  # "to Oslo or Dublin"
            return
        if not profile or profile.slot.type == "list" or (one.slot, one.role) != (other.slot, other.role):
            return
        is_a_choice = not set(WORDS["or"]).isdisjoint(between) or (
            between == [","] and not profile.is_ordered
        )
        if is_a_choice or key(words[one.start : one.stop]) == key(words[other.start : other.stop]):
            return
        taken = {span.slot for span in spans}
        moves = [
            (chance / spans[place].slots[one.slot], place, name)
            for place in (first, second)
            for name, chance in spans[place].slots.items()
            if name not in taken and name in self._profiles
        ]
        odds, place, name = max(moves, default=(0, 0, ""))
        if odds > POSSIBLE:
            spans[place] = spans[place]._replace(
                slots={name: 1.0}, certainty=_DEDUCED * spans[place].certainty
            )


def is_a_range(found: Sequence[Interval]) -> bool:
    return len(found) == 1 and found[0].low < found[0].high


def _is_narrower(whole: Reading, part: Reading) -> bool:
    """Whether it adds a part of the day to a day, or takes a part of a range."""
    if part.days and whole.days == part.days:
        return is_a_range(whole.times) and not part.times
    ours, theirs = whole.days or whole.numbers, part.days or part.numbers
    is_inside = is_a_range(ours) and is_a_range(theirs) and theirs[0].low <= ours[0].low
    return is_inside and ours[0].high <= theirs[0].high and ours != theirs
