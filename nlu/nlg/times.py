"""Free times in words."""

from collections.abc import Callable, Sequence

from ...agent import acts as a
from ...agent.replies import Notice
from ...kb.constraints import Constraint
from ...kb.schedule import slots as s
from .echo import noun_phrase
from .phrases import Phrases
from .wordbook import WORDS, joined

_REASONS = ("closed", "too_far_ahead", "party_too_large")


class TimeWording:
    """`say` words a template, and `row` a row with the facts that matter."""

    def __init__(
        self,
        phrases: Phrases,
        notices: Sequence[Notice],
        say: Callable[..., str],
        row: Callable[[a.Row], str],
    ) -> None:
        self._phrases, self._kinds, self._say, self._row = phrases, {one.kind for one in notices}, say, row

    def opening(self, values: a.Row, others: Sequence[a.Row], end: str | None) -> str:
        """`end` says that it is the first or the last that there is."""
        kind = {"low": "free_first", "high": "free_last"}.get(end or "", "free")
        parts = [self._say(kind, row=self._row(values), when=f" {self._phrases.when(values)}")]
        return " ".join(parts + ([self._say("free_others", times=_times(others))] if others else []))

    def choices(self, request: a.Request) -> str:
        """Days are listed only for a user who has asked. Others name their own."""
        value, free = self._phrases.value, request.free
        if free and request.slot == s.TIME:
            day = WORDS["on_day"].format(value(s.DAY, free[0][s.DAY] or ""))
            return self._say("free_times", day=day, times=_times(free)) + " "
        if not (free and "free_times" in self._kinds):
            return ""
        days = [value(request.slot, one[request.slot] or "") for one in free[:4]]
        if request.slot == s.CHECK_IN:
            return self._say("free_nights", days=joined(days, "or")) + " "
        starts = [
            WORDS["day_from"].format(day=day, time=one[s.TIME]) for day, one in zip(days, free, strict=False)
        ]
        return self._say("free_days", days=joined(starts)) + " "

    def nothing_free(self, move: a.NoMatch, held: Sequence[Constraint] | None) -> str | None:
        """None if rows are listed for their cells, and not for their times."""
        phrases, say, listed = self._phrases, self._say, move.alternatives
        wishes = noun_phrase(
            phrases, held or move.constraints
        )  # more wishes than the conflict's keep it true
        if not listed:
            return (
                say("smaller_party") if "party_too_large" in self._kinds else say("none_free", wishes=wishes)
            )
        if not listed[0].keys() & phrases.domain.timed:
            return None
        named = [name for name in phrases.domain.axes if name in phrases.domain.task.slots]
        named += [wish.slot for wish in move.constraints]
        lines = (f"{phrases.row(row, dict.fromkeys(named))} {phrases.when(row)}" for row in listed)
        rows = "".join(f"\n  {place}. {line}" for place, line in enumerate(lines, 1))
        kind = "nearest_free" if self._kinds.intersection(_REASONS) else "nothing_free"
        return f"{say(kind, wishes=wishes, rows=rows)}\n{say('pick_a_time')}"

    def notice(self, notice: Notice) -> str | None:
        """None for one that is not about times."""
        values = Constraint("", notice.value or ()).values
        match notice.kind:
            case "free_times":
                return ""
            case "closed" | "too_far_ahead":
                return self._say(notice.kind, day=self._phrases.value(notice.slot or "", values[0]))
            case "opening_hours":
                return self._say(notice.kind, hours="; ".join(map(str, values)))
            case "party_too_large":
                return self._say(notice.kind, count=values[0])
            case "one_at_a_time":
                return self._say(notice.kind, one=values[0], others=joined(list(map(str, values[1:]))))
            case "stay_too_short":
                return self._say(notice.kind, least=values[0], most=values[1])
        return None


def _times(openings: Sequence[a.Row]) -> str:
    return joined([str(one[s.TIME]) for one in openings])
