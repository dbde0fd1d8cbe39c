"""Spans that point at one of the rows that the agent has listed."""

from ...agent import acts as a
from ...kb.tables.values import normal, spell
from ..ontology.lexicon import Lexicon
from ..quantities.reading import read_place
from .labels import PICK
from .message import Message
from .tagger import Span


def picked(message: Message, span: Span, lexicon: Lexicon) -> a.UserAct | None:
    """None unless the span gives a listed row's place, or a cell that is that row's alone."""
    if not (place := _place(message, span, lexicon)):
        return None
    if span.role not in ("!=", "about") or place > len(message.listed):
        return a.Repeat() if span.role == "!=" else a.Pick(place)
    row, domain = message.listed[place - 1], lexicon.domain
    name = row.get(title := domain.tasks_in(row)[0].name_column)
    is_its_own = name is not None and sum(other.get(title) == name for other in message.listed) == 1
    if span.role == "about":
        message.about = spell(name) if name is not None and is_its_own else None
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
    is_a_kind = profile and profile.is_searchable and not profile.is_ordered and profile.topic.name != "name"
    if is_a_kind or span.role or len(message.tagging.spans) > 1:  # that is a wish, which other rows may meet
        return None
    cells = ({normal(spell(cell)) for cell in row.values() if cell is not None} for row in rows)
    places = [place for place, own in enumerate(cells, 1) if normal(said) in own]
    is_a_detail = profile and profile.is_detail and span.slots[span.slot] > 0.9
    return places[0] if len(places) == 1 and not is_a_detail else None
