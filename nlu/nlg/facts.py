"""Which of a row's cells are worth saying. Users can ask for the rest."""

from collections.abc import Collection, Sequence

from ...agent.acts import Row
from ...kb.spec.schema import Task
from ...kb.tables.values import spell
from ..ontology.slot_profiles import Profile
from .phrases import Phrases
from .wordbook import WORDS, found

_ALWAYS = ("price", "origin", "destination")
_NEVER = ("link", "description", "email", "phone", "postcode")
_OTHERS, _LONGEST = 3, 60  # facts, and characters in one


def is_telling(profile: Profile, row: Row) -> bool:
    cell = spell(row.get(profile.name) or "")
    is_noise = profile.topic.name in _NEVER or profile.is_constant or found("bookkeeping", profile.label)
    return not (is_noise or "://" in cell or len(cell) > _LONGEST)


def worth_saying(
    phrases: Phrases,
    row: Row,
    task: Task,
    asked: Collection[str],
    is_booked: bool = False,
    is_brief: bool = False,
) -> Sequence[str]:
    """What was asked for, what it costs, when it is, and a few others. In the table's order."""
    domain = phrases.domain
    names = [n for n in domain.names if n in task.slots and n != task.name_column and row.get(n) is not None]

    def is_needed(profile: Profile) -> bool:
        is_timed = profile.quantity in ("date", "time") or profile.name in domain.day_columns
        is_asked = profile.name in asked and profile.topic.name not in ("link", "description")
        return is_asked or ((is_timed or profile.topic.name in _ALWAYS) and not is_kept_back(profile))

    def is_kept_back(profile: Profile) -> bool:
        return bool(found("bookkeeping", profile.label)) and profile.topic.name != "price"

    def rank(name: str) -> tuple[bool, bool, float]:
        """Whoever has booked needs to know where to go, and nobody what a row lacks."""
        is_the_way = is_booked and phrases.profiles[name].topic.name in ("address", "venue")
        return not is_the_way, phrases.value(name, row[name]) == WORDS["no"], -domain.care.get(name, -1)

    needed = {name for name in names if is_needed(phrases.profiles[name])}
    others = [name for name in names if name not in needed and is_telling(phrases.profiles[name], row)]
    needed.update(sorted(others, key=rank)[: 0 if is_brief else _OTHERS])
    return [name for name in names if name in needed]
