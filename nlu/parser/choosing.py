"""Reading the answer to "do you mean the town or the colour?"."""

from collections.abc import Iterable, Mapping

from ...agent import acts as a
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import Profile
from ..text.tokens import FUNCTION_WORDS, WORDS, split, stem

_LONGEST_ANSWER = 8  # tokens


def after_choice(
    scan: Scan, question: a.Choose, acts: list[a.UserAct], profiles: Mapping[str, Profile]
) -> list[a.UserAct]:
    """The acts, with the chosen reading. Whoever passes over the question gets the likeliest."""
    slots, readings = {reading.slot for reading in question.readings}, question.readings
    if a.has(acts, a.Deny | a.Cancel | a.Restart | a.Bye):
        return acts
    if not set(WORDS["neither"]).isdisjoint(scan.words):
        return [a.Deny(), *acts]
    informs = (act for act in acts if isinstance(act, a.Inform) and act.slot in slots)
    if given := {act.slot: act.value for act in informs}:
        rest = [one for one in readings if one.slot not in given and one.value not in given.values()]
        return [*(a.scored(reading, 0.7) for reading in rest[:1]), *acts]  # "from Oslo" leaves only "to"
    others = [act for act in acts if isinstance(act, a.Inform | a.Prefer) and act.slot not in slots]
    said = set(map(stem, scan.words)) if len(scan.words) <= _LONGEST_ANSWER and not others else set()
    squeezed = "".join(filter(str.isalpha, "".join(scan.words))) if said else ""
    scores = [_score(said, squeezed, profiles.get(reading.slot)) for reading in readings]
    picks = [act.index - 1 for act in acts if isinstance(act, a.Pick) and act.index <= len(readings)]
    if max(scores) > 0 and scores.count(max(scores)) == 1 and set(WORDS["not"]).isdisjoint(scan.words):
        picks = [scores.index(max(scores))]
    if picks:
        return [a.scored(readings[picks[0]], 0.99), *others]
    if others or a.has(acts, a.DontCare | a.DontKnow | a.Affirm | a.Browse):
        return [a.scored(readings[0], 0.5), *(act for act in acts if act != a.Affirm())]
    return acts


def _score(said: set[str], squeezed: str, profile: Profile | None) -> int:
    def shared(phrases: Iterable[str]) -> int:
        return len(
            said
            & {stem(word) for phrase in phrases for word in split(phrase) if word not in FUNCTION_WORDS}
            - {""}
        )

    if not profile:
        return 0
    topic = profile.topic
    return (
        2 * shared(profile.own_names)
        + 2 * ("".join(filter(str.isalpha, profile.label)) in squeezed)  # "check in" has no word of its own
        + shared([*topic.nouns, *topic.columns])
        + (topic.preposition in said - {""})
    )
