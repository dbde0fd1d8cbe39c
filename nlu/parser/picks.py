"""Spans that point at one of the rows that the agent has listed."""

from ...agent import acts as a
from ...kb.tables.values import normal, spell
from ..ontology.lexicon import Lexicon, Sense
from ..quantities.reading import read_place
from ..text.tokens import split, stem
from .labels import PICK
from .message import Message
from .tagger import Span


def picked(message: Message, span: Span, lexicon: Lexicon) -> a.UserAct | None:
    """None unless the span gives a listed row's place, or a cell or a word of a name that it alone has."""
    if not (place := _place(message, span, lexicon)):
        return None
    if span.role not in ("!=", "about") or place > len(message.listed):
        return a.Repeat() if span.role == "!=" else a.Pick(place)
    row, domain = message.listed[place - 1], lexicon.domain
    name = row.get(title := domain.tasks_in(row)[0].name_column)
    is_its_own = name is not None and sum(other.get(title) == name for other in message.listed) == 1
    if span.role == "about":
        message.subjects += [spell(name)] if name is not None and is_its_own else []
        return a.Pick(place)
    if name is None or not is_its_own or title not in domain.searchable:
        return a.Repeat()
    return a.Inform(title, name, "!=", round(span.certainty, 3))


def _place(message: Message, span: Span, lexicon: Lexicon) -> int | None:
    said, rows = message.scan.quote(span.start, span.stop), message.listed
    if span.slot == PICK:
        count = len(message.move.readings if isinstance(message.move, a.Choose) else rows)
        return read_place(said, count) if count else None
    profile = lexicon.profiles.get(span.slot)
    if span.role or len(message.tagging.spans) > 1 or span.slot in lexicon.domain.timed:
        return None
    entries = (entry for m in message.scan.mentions if m[:2] == span[:2] for entry in m.entries)
    is_a_kind = profile and not profile.is_ordered and profile.topic.name != "name"
    if is_a_kind and any(entry.slot == span.slot and entry.sense == Sense.VALUE for entry in entries):
        return None  # that is a wish, which other rows may meet

    def is_of(row: a.Row) -> bool:
        name = row.get(lexicon.domain.tasks_in(row)[0].name_column)
        is_in_its_name = set(map(stem, split(said))) <= set(map(stem, split(spell(name or ""))))
        return is_in_its_name or normal(said) in (
            normal(spell(cell)) for cell in row.values() if cell is not None
        )

    places = [place for place, row in enumerate(rows, 1) if is_of(row)]
    is_a_detail = profile and profile.is_detail and span.slots[span.slot] > 0.9
    return places[0] if len(places) == 1 and not is_a_detail else None
