"""Reading the answer to "do you mean the town or the colour?"."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ..agent import acts as a
from .lexicon import Scan, Sense
from .quantities import read_place
from .tokens import key, split, stem
from .topics import Profile

_LONGEST_ANSWER = 8  # tokens


def chosen_reading(scan: Scan, question: a.Choose, profiles: Mapping[str, Profile]) -> a.UserAct | None:
    """The reading that an answer points to, by its number or by words that only it has."""
    said, doubted = set(map(stem, scan.words)), key(split(question.text))
    is_new_wish = any(
        entry.sense == Sense.VALUE and profiles[entry.slot].topic.name != "name"
        for start, stop, entries in scan.mentions
        for entry in entries
        if key(scan.words[start:stop]) != doubted
    )
    if is_new_wish or len(scan.words) > _LONGEST_ANSWER or {"not", "n't", "no"} & set(scan.words):
        return None
    scores = [_score(said, profiles.get(reading.slot)) for reading in question.readings]
    is_unique = max(scores) > 0 and scores.count(max(scores)) == 1
    place = scores.index(max(scores)) + 1 if is_unique else read_place(scan.words, len(scores))
    if not place or place > len(scores):
        return None
    reading = question.readings[place - 1]
    return replace(reading, confidence=0.99) if isinstance(reading, a.Inform) else reading


def _score(said: set[str], profile: Profile | None) -> int:
    def shared(phrases: Iterable[str]) -> int:
        return len(said & {stem(word) for phrase in phrases for word in split(phrase)} - {"", "the", "of"})

    if not profile:
        return 0
    preposition = (profile.topic.say or "").partition("{")[0]
    return 2 * shared(profile.own_names) + shared([*profile.topic.nouns, *profile.topic.columns, preposition])
