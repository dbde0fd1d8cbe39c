"""Which of several tasks a text is about, going by the nouns for their rows and by the agent's last move."""

import re
from collections.abc import Sequence

import numpy as np

from ...agent import acts as a
from ...agent.stages.addressing import SAME
from ..models.features import Features, asked_slot
from ..ontology.lexicon import Mention, Scan, Sense
from .span_acts import Heard
from .tagger import Tagged

# How much less likely a slot of another task becomes.
_IF_NAMED, _IF_UNDER_DISCUSSION = 0.05, 0.25
_DESCRIBING_WORDS = 2  # may stand between a wish and its noun, as in "a cheap direct flight"
_PUTTING_FIRST = ("first", "before")
_SAYS_SAME = re.compile(
    r"(on |at )?((the )?same( day| date| night| time)?|that (day|date|night|evening)|(up)?on arrival"
    r"|(the day|when|as soon as) (that )?(i|we) (arrive|land|fly|get (in|there)))"
    r"( as .*)?( ?,? please)?( [.!])?$"
).match


class TaskCues:
    def __init__(self, features: Features) -> None:
        domain = features.lexicon.domain
        self._bounds = domain.bounds
        self._is_foreign = {
            task.name: np.array(
                [bool(name) and number not in domain.owners[name or ""] for name in features.names]
            )
            for number, task in enumerate(domain.tasks)
        }

    def weighed(self, scan: Scan, span: Tagged, move: a.AgentAct | None) -> Tagged:
        """ "Under $200" is the hotel's price if the hotel is what the user is speaking of."""
        named = _named(scan)
        described = [
            task
            for m, task in named
            if 0 <= m.start - span.stop <= _DESCRIBING_WORDS and _are_joined(scan, span, m)
        ]
        before = [task for mention, task in named if mention.start < span.stop]
        task = next(iter(described or before[::-1]), move and move.task)
        if task not in self._is_foreign:
            return span
        chances = span.slots * np.where(
            self._is_foreign[task], _IF_NAMED if named else _IF_UNDER_DISCUSSION, 1
        )
        chances *= (
            ~self._is_foreign[task] | self._is_foreign[task][chances.argmax()]
        )  # so that nobody is asked
        chances[:-1] *= span.slots[:-1].sum() / max(chances[:-1].sum(), 1e-9)
        return span._replace(slots=chances.astype(np.float32))

    def same_as_linked(self, scan: Scan, move: a.AgentAct | None) -> a.Inform | None:
        """ "The same day" answers for a detail that is compared with a column."""
        name = asked_slot(move) or ""
        is_same = name in self._bounds and _SAYS_SAME(" ".join(scan.words))
        return a.Inform(name, SAME, confidence=0.95) if is_same else None

    def turning(
        self, scan: Scan, found: Sequence[Heard], is_bare: bool
    ) -> tuple[list[a.Switch], list[Heard]]:
        """The task that the text turns to, if any, and the finds that are more than a task's noun.

        A question about a task is no wish to work on it. `is_bare` tells that the text has no plain acts.
        """
        named = _named(scan)
        nouns = {mention[:2] for mention, _ in named}
        found = [heard for heard in found if (heard.start, heard.stop) not in nouns]
        if not named or any(isinstance(heard.act, a.Question | a.Unsearchable) for heard in found):
            return [], found
        first = next((place for place, word in enumerate(scan.words) if word in _PUTTING_FIRST), None)
        if first is not None:
            _, task = min(named, key=lambda pair: abs(pair[0].stop - first))
        else:  # "a flight and a hotel", but "the flight is fine, show me another hotel"
            _, task = named[0 if is_bare else -1]
        return [a.Switch(task=task)], found


def _named(scan: Scan) -> list[tuple[Mention, str]]:
    """Each mention of a noun that only one task's rows have, with that task."""
    tasks = (
        {entry.value for entry in mention.entries if entry.sense == Sense.THING} for mention in scan.mentions
    )
    return [
        (mention, found.pop()) for mention, found in zip(scan.mentions, tasks, strict=True) if len(found) == 1
    ]


def _are_joined(scan: Scan, span: Tagged, noun: Mention) -> bool:
    return all(
        word.isalnum() and word not in ("and", "a", "the") for word in scan.words[span.stop : noun.start]
    )
