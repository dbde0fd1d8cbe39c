"""Reading the answer to "do you mean the town or the colour?"."""

from collections.abc import Iterable, Mapping

from ...agent import acts as a
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import Profile
from ..text.tokens import split, stem

_LONGEST_ANSWER = 8  # tokens


def after_choice(
    scan: Scan, question: a.Choose, labels: set[str], acts: list[a.UserAct], profiles: Mapping[str, Profile]
) -> tuple[set[str], list[a.UserAct]]:
    """The labels and acts, with the chosen reading. Whoever passes over the question gets the likeliest."""
    slots, readings = {reading.slot for reading in question.readings}, question.readings
    if "deny" in labels:
        return labels, acts
    if given := {act.slot: act.value for act in acts if isinstance(act, a.Inform) and act.slot in slots}:
        rest = [
            reading
            for reading in readings
            if reading.slot not in given and reading.value not in given.values()
        ]
        return labels, [
            *(a.scored(reading, 0.7) for reading in rest[:1]),
            *acts,
        ]  # "from Oslo" leaves only "to"
    others = [act for act in acts if isinstance(act, a.Inform | a.Prefer) and act.slot not in slots]
    said = set(map(stem, scan.words)) if len(scan.words) <= _LONGEST_ANSWER and not others else set()
    scores = [_score(said, profiles.get(reading.slot)) for reading in readings]
    picks = [act.index - 1 for act in acts if isinstance(act, a.Pick) and act.index <= len(readings)]
    if max(scores) > 0 and scores.count(max(scores)) == 1 and not {"not", "n't"} & set(scan.words):
        picks = [scores.index(max(scores))]
    if picks:
        return set(), [a.scored(readings[picks[0]], 0.99), *others]
    is_passed_over = others or labels & {"dontcare", "dontknow", "affirm", "browse"}
    return (labels - {"affirm"}, [a.scored(readings[0], 0.5), *acts]) if is_passed_over else (labels, acts)


def _score(said: set[str], profile: Profile | None) -> int:
    def shared(phrases: Iterable[str]) -> int:
        return len(said & {stem(word) for phrase in phrases for word in split(phrase)} - {"", "the", "of"})

    if not profile:
        return 0
    return 2 * shared(profile.own_names) + shared(
        [*profile.topic.nouns, *profile.topic.columns, profile.topic.preposition]
    )
