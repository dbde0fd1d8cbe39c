"""From the tagger's marks on tokens to spans, with what signs and the table's own words make certain."""

from functools import cache
from itertools import pairwise

from ..models.features import Floats
from ..models.labels import Role
from ..ontology.lexicon import Lexicon, Mention, Scan, Sense
from ..ontology.slot_profiles import topics
from ..text.quantities import MONTHS, in_digits, may_be_date, read_number
from ..text.tokens import FUNCTION_WORDS, commonness, is_familiar, stem
from .rules.parties import may_be_a_party

LIKE_A_VALUE = 0.7  # a word this like a column's values is surely meant as one
_LONGEST_RANGE = 12  # tokens
_NAMING = (Sense.OWN_NAME, Sense.NAME_WORD, Sense.TOPIC_NOUN)
_PARTS_OF_DAY = ("morning", "afternoon", "evening")
_NEGATIONS = {"not", "no", "non", "n't", "without", "except", "but", "nothing", "hate", "instead"}


def with_signs(scan: Scan, spans: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], dict[int, Role]]:
    """Signs leave no doubt: "3+" is a lower bound and "15-20" a range. Returns roles by their first token."""
    words, roles = scan.words, {}
    for place in (n for n in range(1, len(words)) if words[n] in ("+", "-") and words[n - 1][0].isdigit()):
        near = [span for span in spans if span[0] <= place + 1 and place - 1 < span[1]]
        is_value = any(m.start < place < m.stop for m in scan.mentions)
        if not near or is_value:
            continue
        first, last = min(near[0][0], place - 1), max(near[-1][1], place + 2)
        if last - first > _LONGEST_RANGE:
            continue
        ends = [read_number(words[first:place]), read_number(words[place + 1 : last])]
        if words[place] == "+":
            roles[first] = Role.AT_LEAST
        elif (
            ends[0]
            and ends[1]
            and ends[0].low < ends[1].low <= 20 * max(1, ends[0].low)
            and len(words[place - 1]) < 8
        ):
            spans = sorted({*spans} - {*near} | {(first, place), (place + 1, last)})
            roles |= {first: Role.AT_LEAST, place + 1: Role.AT_MOST}
    return spans, roles


def marked_spans(
    scan: Scan, outside: list[float], begins: list[bool], likeness: Floats, is_idle: bool
) -> list[tuple[int, int]]:
    """The table's own words get the benefit of the doubt. `is_idle` means that the text has no label."""
    marked, count = [chance < 0.5 for chance in outside], sum(word[0].isalnum() for word in scan.words)
    for start, stop, entries in scan.mentions:
        senses, inside = {entry.sense for entry in entries}, range(start, stop)
        is_sure = (is_idle and len(inside) == count) or any(
            commonness(word) < 3 and word.isalpha() for word in scan.words[start:stop]
        )
        if min(senses) <= Sense.SYNONYM and (is_sure or max(outside[start:stop]) < 0.85):
            marked[start:stop] = [True] * len(inside)
        elif len(inside) > 1 and min(senses) <= Sense.TOPIC_NOUN and any(marked[start:stop]):
            is_whole = all(outside[place] < 0.9 or not scan.words[place][0].isalnum() for place in inside)
            marked[start:stop] = [True] * len(inside) if is_whole else marked[start:stop]
        if start and senses & {Sense.THING, Sense.OWN_NAME} and likeness[start - 1] > LIKE_A_VALUE:
            marked[start - 1] |= not any(
                other.start < start <= other.stop for other in scan.mentions
            )  # "a Cuban place"
    for place in (n + 1 for n, word in enumerate(scan.words) if word in ("called", "named", "titled")):
        place += scan.words[place : place + 1] == ["the"]  # whatever follows is a name, listed or not
        if place < len(marked) and scan.words[place].isalpha() and scan.words[place] not in FUNCTION_WORDS:
            marked[place] = True
    spans: list[tuple[int, int]] = []
    for place in (place for place, is_marked in enumerate(marked) if is_marked):
        start = spans.pop()[0] if spans and spans[-1][1] == place and not begins[place] else place
        spans.append((start, place + 1))
    return spans


def overlooked(scan: Scan, spans: list[tuple[int, int]], lexicon: Lexicon) -> dict[tuple[int, int], Role]:
    """Telling words outside every span. A wish that is passed over in silence leads to a wrong offer."""
    words, found = scan.words, {}
    taken = {place for span in spans for place in range(*span)}
    naming = {n for m in scan.mentions if min(m.entries).sense > Sense.SYNONYM for n in range(*m[:2])}
    values = [mention[:2] for mention in scan.mentions if _is_a_value(scan, mention, lexicon)]
    beside = taken | {place for ends in values for place in range(*ends)}  # overlooked values count too
    singles = [
        (n, n + 1) for n in range(len(words)) if n not in naming and _is_telling(scan, n, beside, lexicon)
    ]
    for start, stop in sorted(values, key=lambda ends: ends[0] - ends[1]) + singles:
        if taken.isdisjoint(range(start, stop)):
            taken.update(range(start, stop))
            found[start, stop] = (
                Role.IS if _NEGATIONS.isdisjoint(words[max(0, start - 3) : start]) else Role.NOT
            )
    return found


def _is_a_value(scan: Scan, mention: Mention, lexicon: Lexicon) -> bool:
    """Among many rows, almost any word names one. Among few, a name is meant, but not in "a joke"."""
    start, stop, entries = mention
    has_article = scan.words[max(0, start - 1) : start] in (["a"], ["an"], ["my"])
    return not all(map(is_familiar, scan.words[start:stop])) and any(
        one.topic.name != "name" or one.is_a_category or (one.has_few_values and not has_article)
        for one in (lexicon.profiles[entry.slot] for entry in entries if entry.sense <= Sense.SYNONYM)
    )


def _is_telling(scan: Scan, place: int, taken: set[int], lexicon: Lexicon) -> bool:
    """Whether a word is a part of some value, says when, or is a common wish that has no column here."""
    word, before = scan.words[place], scan.words[place - 1] if place else ""
    if word in _PARTS_OF_DAY:
        return place - 1 in taken and _is_timed(lexicon)
    if may_be_a_party(scan.words, place) and any(p.topic.name == "people" for p in lexicon.profiles.values()):
        return True
    if word[0].isdigit():  # "budget 1000"
        named = (e for m in scan.mentions if m.stop == place for e in m.entries if e.sense in _NAMING)
        return place - 1 not in taken and any(lexicon.profiles[e.slot].slot.type == "number" for e in named)
    if word in MONTHS and before == "in":
        return any(p.slot.type == "date" and p.is_searchable for p in lexicon.profiles.values())
    if word in ("today", "tomorrow"):
        is_dated = any(p.topic.name == "date" and p.is_searchable for p in lexicon.profiles.values())
        return is_dated and place - 1 in taken
    if not word.isalpha() or is_familiar(word):
        return False
    holders = [lexicon.profiles[slot] for slot in lexicon.holders.get(stem(word), ())]
    if any(holder.topic.preposition == before != "" for holder in holders):
        return True
    stands_out = len(scan.words) <= 4 or scan.quote(place, place + 1)[1:].isupper()
    categories = " ".join(value for holder in holders if holder.is_a_category for value in holder.values)
    rare = 4.5 if word.rstrip("s") in categories.casefold() else 4 if stands_out else 3
    if holders and commonness(word) < rare:
        return True
    return word in _common_wishes() and (
        place + 1 in taken or place - 1 in taken or scan.is_thing(place + 1, place + 2)
    )


@cache
def _common_wishes() -> frozenset[str]:
    return frozenset(topics()["colour"].samples + topics()["kind"].samples)


def parted(scan: Scan, spans: list[tuple[int, int]], lexicon: Lexicon) -> list[tuple[int, int]]:
    """The spans, with those cut in two that hold two wishes."""
    return [
        part for start, stop in spans for part in pairwise([start, *_cut(scan, start, stop, lexicon), stop])
    ]


def _cut(scan: Scan, start: int, stop: int, lexicon: Lexicon) -> list[int]:
    """As in "Friday evening", "for 4 tomorrow" and "diesel Golf"."""
    said = scan.words[start:stop]
    if len(said) == 1 or any(mention[:2] == (start, stop) for mention in scan.mentions):
        return []
    if said[-1] in _PARTS_OF_DAY and may_be_date(said[:-1]) and _is_timed(lexicon):
        return [stop - 1]
    if said[0].isdigit() and said[1:] in (["today"], ["tomorrow"], ["tonight"]):
        return [stop - 1]
    if said[1:] == ["in", "the", "evening"] and in_digits((said[0],)) in ("1", "2", "3", "4"):
        return [start + 1]  # too early to be the hour

    def holders(first: int, last: int) -> set[str]:
        slots = lexicon.holders.get(stem(scan.words[first]), ())
        return {slot for slot in slots if lexicon.values_with(scan.words[first:last], slot)}

    for first, last, entries in () if holders(start, stop) else scan.mentions:
        slots = {entry.slot for entry in entries if entry.sense == Sense.VALUE}
        rest = (last, stop) if first == start else (start, first)
        is_an_end = start <= first and last <= stop and (first == start or last == stop)
        is_plain = all(lexicon.profiles[slot].topic.name != "name" for slot in slots)
        if slots and is_plain and is_an_end and not all(map(is_familiar, scan.words[slice(*rest)])):
            others = holders(*rest)
            if others and others.isdisjoint(slots):
                return [last if first == start else first]
    return []


def _is_timed(lexicon: Lexicon) -> bool:
    return any(profile.slot.type == "time" and profile.is_searchable for profile in lexicon.profiles.values())


def is_past_the_negation(scan: Scan, earlier_stop: int, start: int) -> bool:
    """Whether a value is a matter of its own after a refused one, as Paris is in "non smoking in Paris"."""
    return scan.words[earlier_stop:start] in (["in"], ["near"], ["on"], ["with"], ["from"], ["to"])


def is_a_sum(scan: Scan, start: int, stop: int) -> bool:
    """Whether "plus" after a number adds something, as in "2 plus a baby", and does not mean "or more"."""
    words = scan.words
    place = next(
        (n for n in range(start + 1, min(stop + 3, len(words) - 1)) if words[n] in ("plus", "+")), None
    )
    if place is None:
        return False
    following = words[place + 1]
    if following in ("a", "an", "my", "our", "the", "some") or read_number([following]):
        return True
    is_its_unit = any(m.start == place + 1 and min(m.entries).sense > Sense.SYNONYM for m in scan.mentions)
    return words[place] == "plus" and following.isalpha() and not (is_its_unit or is_familiar(following))
