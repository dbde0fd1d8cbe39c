"""What each span asks for, as acts with confidences."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from ...agent import acts as a
from ...kb.constraints import Constraint
from ...kb.schedule.slots import CHECK_IN, CHECK_OUT, NIGHTS
from ...kb.tables.values import spell
from ..ontology.lexicon import Lexicon, Sense
from ..ontology.slot_profiles import Profile
from ..quantities.reading import Frame, Reading, read
from ..text.tokens import FUNCTION_WORDS, commonness, key, split, stem
from .contact_details import written_out
from .labels import NO_SLOT, PICK, REFERENCE
from .linking import Link, Linker
from .message import Heard, Message
from .normalisation import Normaliser, spelt
from .picks import picked
from .span_decoding import is_a_range
from .tagger import POSSIBLE, Span

_RIVAL = 0.45  # a reading with this share of the best one's weight brings a question
_UNLISTED, _UNREAD = 0.3, 0.015  # what a slot's chance counts for if it lacks the words, or cannot read them
_UNSUPPORTED = 0.2  # with less of a chance, a slot takes only what the table or the grammar bears out
_IDLE = 0.4  # with less of a chance, words that a column lacks are no wish for it
_ANSWERING = 8  # how much likelier a slot is for having been asked, if the message is a value and no more
_FAR = 5  # times
_TERSE = 5  # words
_MANY_NAMES, _RARE = 5, 3.7  # one name will do for a word that is so rare, on the Zipf scale
_HAZY = 0.8  # the trust in an unsure memory
_MOST_HOURS = 12  # "later today" says nothing of the time


class _Option(NamedTuple):
    """A span as one slot would take it. With no profile, it fits none."""

    weight: float
    profile: Profile | None = None
    links: Sequence[Link] = ()
    reading: Reading | None = None


class ValueReader:
    def __init__(self, lexicon: Lexicon, linker: Linker, normaliser: Normaliser) -> None:
        self._lexicon, self._profiles, self._domain = lexicon, lexicon.profiles, lexicon.domain
        self._linker, self._normaliser, self._starts = linker, normaliser, normaliser.starts

    def read(self, message: Message, spans: Sequence[Span]) -> list[Heard]:
        # Days come before times, and starts before ends, since each may settle what the next means.
        ordered = sorted(spans, key=lambda span: (self._type(span) != "date", span.slot in self._starts))
        found = [Heard(act, span) for span in ordered for act in self._acts(message, span, spans)]
        return sorted(found, key=lambda heard: heard.span.start)

    def _type(self, span: Span) -> str:
        return self._profiles[span.slot].slot.type if span.slot in self._profiles else ""

    def _acts(self, message: Message, span: Span, spans: Sequence[Span]) -> Sequence[a.UserAct]:
        scan, said = message.scan, message.scan.quote(span.start, span.stop)
        if pick := picked(message, span, self._lexicon):
            return [pick]
        if span.slot == REFERENCE:
            return [a.Reference(said)]
        words = scan.words[span.start : span.stop]
        if all(word in FUNCTION_WORDS or not stem(word) for word in words) and not self._answers(
            message, span
        ):
            return []
        options = sorted(self._options(message, span), key=lambda option: -option.weight)
        if moment := self._listed_moment(message, span):  # "11" is the time on the list, and no room
            rivals = [one for one in options if one.weight > _RIVAL * options[0].weight]
            options = [one for one in rivals if one.profile and one.profile.name == moment] or options
        weight, profile, links, reading = options[0] if options else _Option(0)
        is_any_row = scan.is_thing(span.start, span.stop)
        is_set_apart = len(scan.words) <= _TERSE or sum(other.slot == span.slot for other in spans) > 1
        is_meant = (
            span.role == "!=" or message.asked == span.slot or (is_set_apart and links and links[0].op == "=")
        )
        # Where some rows are hostels, "a hotel in Soho" is any row, but "a hotel, not a hostel" is not.
        if not profile or profile.is_constant or (is_any_row and not is_meant):
            return [] if is_any_row or span.slot == PICK else self._unused(message, span)
        if (
            span.role == "about"
            and links[0].is_listed
            and links[0].op == "="
            and isinstance(links[0].value, str)
        ):
            message.subjects.append(links[0].value)
        if span.role == "?" and (message.about or message.shown) and profile.name not in self._domain.timed:
            member = spell(Constraint("", links[0].value).values[0]) if profile.slot.type == "list" else None
            return [a.Question(profile.name, member)]
        if profile.slot.use == "show":
            return [a.Unsearchable(said)]
        if doubts := self._doubts(message, options, {other.slot for other in spans if other is not span}):
            return [a.Ambiguous(said, doubts)]
        chance = span.certainty * weight / sum(option.weight for option in options)
        if not (links[0].is_listed or profile.is_detail) and chance < _IDLE and message.asked != profile.name:
            return self._unused(message, span)
        start = self._starts.get(profile.name) if profile.is_detail and not span.role else None
        if start and reading and self._has_two_ends(message, span, profile, reading):
            whole = span._replace(slots={start: 1.0}, certainty=chance)  # it is the stay, and not its end
            return self._acts(message, whole, spans)
        if reading and self._counts_from_a_booking(message, span, profile, spans):
            return [_informed(profile, Link(f"“{said}”"), chance)]  # it is read once the booking is known
        acts = [_informed(profile, link, chance) for link in links]
        if reading:
            return self._with_what_follows(message, span, profile, reading, spans, acts)
        return self._name_parts(acts[0]) if profile.slot.kind == "name" else acts

    def _answers(self, message: Message, span: Span) -> bool:
        """Whether the span is for the slot that was asked for, and can be its value."""
        profile = self._profiles.get(span.slot) if message.asked == span.slot else None
        return bool(
            profile and (not profile.is_ordered or self._normaliser.read(message, *span[:2], profile))
        )

    def _unused(self, message: Message, span: Span) -> list[a.UserAct]:
        """A bare number is named with what it counts. One of the rows is what everybody gets."""
        scan, stop = message.scan, span.stop
        count = read("number", scan.quote(span.start, stop), Frame(self._domain.spec.now()))
        noun = "".join(scan.words[stop : stop + 1])
        if count and stop - span.start == 1 and noun.isalpha() and noun not in FUNCTION_WORDS:
            if count.numbers[0] == (1, 1) and scan.is_thing(stop, stop + 1):
                return []
            stop += 1
        return [a.Unsearchable(scan.quote(span.start, stop), span.role in ("?", "about"))]

    def _counts_from_a_booking(
        self, message: Message, span: Span, profile: Profile, spans: Sequence[Span]
    ) -> bool:
        """Whether a change counts from a booking which is yet to be looked up, as "another night" does."""
        is_alone = sum(self._type(one) == profile.slot.type for one in spans) == 1
        is_unknown = self._domain.diary and profile.is_detail and not (message.held or span.role)
        if not (is_alone and is_unknown and message.tagging.acts["change"] > 0.5):
            return False
        supposed = self._normaliser.supposing(message, profile)
        readings = {self._normaliser.read(one, *span[:2], profile) for one in (message, supposed)}
        return len(readings) > 1

    def _options(self, message: Message, span: Span) -> Iterator[_Option]:
        """Each slot that could take the words, weighed by the tagger's chance and by how well they fit it."""
        for name, chance in self._chances(message, span).items():
            profile = self._profiles.get(name)
            if name == NO_SLOT:
                yield _Option(chance * _UNLISTED)
            if not profile or chance < POSSIBLE or profile.slot.type == "yes/no":
                continue
            if not profile.is_ordered:
                link = self._linked(message, span, profile)
                is_borne_out = link.is_listed and not profile.is_detail
                if profile.slot.kind == "name" and self._is_no_name(message, span):
                    chance, is_borne_out = chance * _UNREAD, chance > _UNSUPPORTED
                if is_borne_out or chance > _UNSUPPORTED:
                    yield _Option(
                        chance * (link.confidence if link.is_listed else _UNLISTED), profile, [link]
                    )
                continue
            reading = self._normaliser.read(message, span.start, span.stop, profile)
            if links := reading and self._normaliser.links(
                reading, span.role, profile, name == message.asked
            ):
                yield _Option(
                    chance * (_UNLISTED if _is_far_out(reading, profile) else 1), profile, links, reading
                )
            elif profile.is_detail and (reading or chance > _UNSUPPORTED):  # the agent explains what it needs
                quoted = Link(f"“{message.scan.quote(span.start, span.stop)}”", is_listed=False)
                yield _Option(chance * (1 if reading else _UNREAD), profile, [quoted], reading)
            else:
                yield _Option(chance * (1 if reading else _UNREAD))

    def _is_no_name(self, message: Message, span: Span) -> bool:
        """On a schedule a day or a time may come in place of a name. April and June may be either."""
        said, is_sure = (
            message.scan.quote(span.start, span.stop),
            span.slots[span.slot] * span.certainty > 0.9,
        )
        timed = (self._profiles[name] for name in self._domain.timed[:2])
        readings = [found for one in timed if (found := self._normaliser.read(message, *span[:2], one))]
        return bool(readings) and not (said.isalpha() and is_sure and is_a_range(readings[0].days))

    def _chances(self, message: Message, span: Span) -> dict[str, float]:
        """The tagger leans one way even where a value stands alone, with no word to tell its slot."""
        if (timed := self._listed_moment(message, span)) and span.slots.get(timed, 0) < _UNSUPPORTED:
            return span.slots | {timed: _UNSUPPORTED}
        if title := self._names_that_start(message, span):
            return span.slots | {span.slot: span.slots[span.slot] * _UNREAD, title: span.slots[span.slot]}
        if any(map(stem, message.scan.words[: span.start] + message.scan.words[span.stop :])):
            return span.slots
        if message.asked in span.slots and isinstance(message.move, a.Request):
            return {
                name: chance * _ANSWERING ** (name == message.asked) for name, chance in span.slots.items()
            }
        whole = (m.entries for m in message.scan.mentions if m[:2] == span[:2])
        holders = {e.slot for entries in whole for e in entries if e.sense == Sense.VALUE}
        holders -= {task.name_column for task in self._domain.tasks}
        return (
            span.slots | dict.fromkeys(sorted(holders), span.slots[span.slot])
            if span.slot in holders
            else span.slots
        )

    def _names_that_start(self, message: Message, span: Span) -> str | None:
        """The column of names, if some start with words that the tagger's slot lacks, as with a make."""
        words, own = message.scan.words[span.start : span.stop], self._profiles.get(span.slot)
        is_lacking = own and own.is_searchable and not own.is_ordered and not self._holds(message, span, own)
        if not (is_lacking or span.slot == NO_SLOT) or message.asked == span.slot:
            return None
        least = 1 if max(map(commonness, words)) < _RARE else _MANY_NAMES
        for title in (one.name_column for one in self._domain.tasks):
            places = self._lexicon.values_with(words, title) if title in self._domain.searchable else ()
            names = (self._profiles[title].values[place] for place in places[: 10 * _MANY_NAMES])
            if sum(key(split(name)).startswith(key(words)) for name in names) >= least:
                return title
        return None

    def _holds(self, message: Message, span: Span, profile: Profile) -> bool:
        words = message.scan.words[span.start : span.stop]
        whole = self._linker.whole(message.scan, span.start, span.stop, profile)
        return bool(whole or len(self._lexicon.values_with(words, profile.name)))

    def _listed_moment(self, message: Message, span: Span) -> str | None:
        """The slot, if the words can be a day or a time that the agent has just named as free."""
        named = [*message.listed, message.shown]
        for name in self._domain.timed[:2] if any(named) else ():
            reading = self._normaliser.read(message, span.start, span.stop, self._profiles[name])
            points = [low for low, high in (reading.days or reading.times if reading else ()) if low == high]
            if any(self._domain.meaning(name, row.get(name) or "") in points for row in named):
                return name
        return None

    def _doubts(self, message: Message, options: Sequence[_Option], taken: set[str]) -> tuple[a.Inform, ...]:
        """Readings to ask about: two days for one date, or slots that the words suit about as well."""
        weight, profile, links, reading = options[0]
        if not profile or len(links) > 1 or not links[0].is_listed:
            return ()
        if reading and reading.is_doubtful and isinstance(links[0].value, tuple):
            return tuple(a.Inform(profile.name, one, links[0].op) for one in links[0].value[:5])
        if (
            profile.name == message.asked
            or _is_far_out(reading, profile)
            or (reading and reading.days and reading.times)
        ):
            return ()
        # A stay's one date is its start unless the words say otherwise, so nobody is asked which.
        taken = taken | {end for end, start in self._starts.items() if start == profile.name}
        rivals = [
            a.Inform(other.name, own[0].value, own[0].op)
            for share, other, own, _ in options[1:]
            if other and share > _RIVAL * weight and len(own) == 1 and own[0].is_listed
            if other.name not in taken and other.slot.use == "search"
        ]
        return (a.Inform(profile.name, links[0].value, links[0].op), *rivals) if rivals else ()

    def _linked(self, message: Message, span: Span, profile: Profile) -> Link:
        place = message.scan, span.start, span.stop, profile
        if profile.is_detail:
            said = message.scan.quote(span.start, span.stop)
            link = self._linker.whole(*place) or Link(
                written_out(said) if profile.slot.kind == "email" else said
            )
        elif (
            profile.weekdays
            and not self._linker.whole(*place)
            and (days := self._weekdays(message, span, profile))
        ):
            link = Link(days if days[1:] else days[0])
        else:
            link = self._linker.link(*place)
            link = link if link.is_listed else self._by_amount(message, span, profile) or link
        if span.role == "!=" and link.op == "contains":
            holders = self._lexicon.values_with(split(str(link.value)), profile.name)[: a.MAX_VALUES]
            link = link._replace(value=tuple(profile.values[place] for place in holders) or link.value)
        confidence = link.confidence * (_HAZY if span.role == "~" and self._domain.task.finds else 1)
        return link._replace(op="!=" if span.role == "!=" else link.op, confidence=confidence)

    def _by_amount(self, message: Message, span: Span, profile: Profile) -> Link | None:
        """The value of a text column that is the same amount in other words, as "1940s" is for "forties"."""
        frame = Frame(self._domain.spec.now())
        if not (profile.has_few_values and (meant := read("number", message.scan.quote(*span[:2]), frame))):
            return None
        return next((Link(value) for value in profile.values if read("number", value, frame) == meant), None)

    def _weekdays(self, message: Message, span: Span, profile: Profile) -> tuple[str, ...]:
        """The table's words for "tomorrow", if its days are the days of the week."""
        reading = self._normaliser.read(message, span.start, span.stop, profile)
        days = [
            day
            for low, high in (reading.days if reading else ())
            for day in range(int(low), int(high) + 1)[:7]
        ]
        return tuple(dict.fromkeys(profile.weekdays[date.fromordinal(day).weekday()] for day in days))

    def _name_parts(self, act: a.Inform) -> list[a.Inform]:
        """A whole name, where the booking has a slot for the first name and one for the last."""
        first, _, last = str(act.value).rpartition(" ")
        for end, start in self._starts.items():
            if first and act.slot in (start, end):
                return [replace(act, slot=start, value=first), replace(act, slot=end, value=last)]
        return [act]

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
        kind, confidence = profile.slot.type, acts[0].confidence or 1
        nights = next(
            (name for name in self._domain.details if self._profiles[name].topic.name == "nights"), None
        )
        if nights and kind == "date" and profile.is_detail and reading.days and not self._starts:
            (first, last), message.held[profile.name] = reading.days[0], reading.days[0].low
            if not span.role and self._has_two_ends(message, span, profile, reading):
                stay = (profile.name, spelt(first, profile)), (nights, int(last - first))
                return [a.Inform(name, value, confidence=confidence) for name, value in stay]
        if end := next((end for end, start in self._starts.items() if start == profile.name), None):
            if kind == "date" and not span.role and self._has_two_ends(message, span, profile, reading):
                ends = zip((profile.name, end), reading.days[0], strict=True)
                acts = [a.Inform(name, spelt(day, profile), confidence=confidence) for name, day in ends]
            if found := reading.days if kind == "date" else reading.times:
                message.held[profile.name] = found[0].low
        if kind == "date" and is_a_range(reading.times):
            is_open_ended = not any(one.slot in (CHECK_OUT, NIGHTS) for one in spans) and len(acts) == 1
            if (
                profile.name == CHECK_IN
                and self._domain.diary
                and is_open_ended
                and CHECK_OUT not in message.held
            ):
                return [*acts, a.Inform(NIGHTS, 1, confidence=confidence)]  # "a room tomorrow night"
            message.hours = reading.times[0]
        other = {"date": "time", "time": "date"}.get(kind)
        is_vague = other == "time" and any(high - low > _MOST_HOURS * 60 for low, high in reading.times)
        if is_vague or span.role == "!=" or any(self._type(one) == other for one in spans):
            return acts
        partners = [
            p
            for p in self._profiles.values()
            if (p.slot.type, p.slot.use, p.slot.past) == (other, "search", False)
        ]
        partners.sort(
            key=lambda p: (
                (p.topic.name == "arriving" or p.name in self._starts) != (profile.name in self._starts)
            )
        )
        links = self._normaliser.links(reading._replace(op=None), "", partners[0]) if partners else []
        return [*acts, *(_informed(partners[0], link, confidence) for link in links)]

    def _has_two_ends(self, message: Message, span: Span, profile: Profile, reading: Reading) -> bool:
        """As "Friday to Sunday" has, and "next week" has not."""
        end = self._normaliser.read
        return is_a_range(reading.days) and any(
            end(message, span.start, cut, profile) and end(message, cut + 1, span.stop, profile)
            for cut in range(span.start + 1, span.stop - 1)
        )


def _is_far_out(reading: Reading | None, profile: Profile) -> bool:
    """Whether a number is so unlike a column's that it is likelier to be about something else."""
    if (
        not (reading and reading.numbers and profile.usual_range and profile.slot.type == "number")
        or reading.is_age
    ):
        return False
    low, high = profile.usual_range
    return not low / _FAR <= reading.numbers[0].low <= high * _FAR


def _informed(profile: Profile, link: Link, chance: float) -> a.Inform:
    return a.Inform(profile.name, link.value, link.op, round(min(chance * link.confidence, 0.99), 3))
