"""What the bot did not understand, in groups, and the synonyms that would have helped."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer

from ...kb.constraints import Constraint
from ...kb.search import matching_rows
from ...kb.tables.values import normal
from ...nlu.models.encoder import Encoder
from ...nlu.ontology.slot_profiles import profiles
from ...nlu.parser.linking import Nearest
from ...store.logs import Logged
from ..run import Run

_REASONS = {
    "not_understood": "not understood",
    "unsearchable": "a wish that no column holds",
    "unanswerable": "a question with no answer",
    "no_answer": "a question with no answer",
}
_MOST_PHRASES, _MOST_EXAMPLES = 1000, 5
_SYNONYM_WORDS, _REPAIR_TURNS = 3, 3
_ALIKE = 0.6  # the cosine at which two phrases go in one group
_SYNONYMOUS = 0.75  # and at which a phrase may stand for a value, on no other evidence


class Group(Struct, frozen=True):
    count: int  # of conversations
    reason: str
    examples: list[str]  # the commonest first
    conversation: str  # one in which it was said


class Misunderstood(Struct, frozen=True):
    groups: list[Group]
    synonyms: dict[str, dict[str, list[str]]]  # by slot and value, as domain.yaml takes them


class _Miss(NamedTuple):
    conversation: str
    reason: str
    phrase: str
    slot: str | None  # that it was heard for, or said in answer to
    repair: str | None  # the table's value that the user gave for that slot soon after


def misunderstood(conversations: Sequence[Logged], run: Run) -> Misunderstood:
    domain = run.domain
    worded = {name for name in domain.searchable if domain.slots[name].type in ("text", "list")}

    @cache
    def is_listed(slot: str, value: str) -> bool:
        return len(matching_rows(domain, [Constraint(slot, value)])) > 0

    by_phrase = defaultdict[tuple[str, str], list[_Miss]](list)
    for _, turns in conversations:
        for miss in {miss[:3]: miss for miss in _misses(turns, worded, is_listed)}.values():
            by_phrase[miss.reason, miss.phrase].append(miss)
    commonest = sorted(by_phrase.values(), key=len, reverse=True)[:_MOST_PHRASES]
    if not commonest:
        return Misunderstood([], {})
    embed = _embedding(run)
    nearest, columns, synonyms = Nearest(embed), profiles(domain), {}
    for misses in commonest:
        phrase, (slot, _) = misses[0].phrase, Counter(miss.slot for miss in misses).most_common(1)[0]
        if slot and len(phrase.split()) <= _SYNONYM_WORDS and not is_listed(slot, phrase):
            alike = nearest(phrase, columns[slot]) if nearest.covers(columns[slot]) else ("", 0.0)
            if value := _meant([miss.repair for miss in misses if miss.slot == slot], *alike):
                synonyms.setdefault(slot, {}).setdefault(value, []).append(phrase)
    return Misunderstood(_groups(commonest, embed([misses[0].phrase for misses in commonest])), synonyms)


def _misses(
    turns: Sequence[sa.Row], worded: set[str], is_listed: Callable[[str, str], bool]
) -> Iterator[_Miss]:
    def values(turn: sa.Row) -> list[tuple[str, str]]:
        informs = (act for act in turn.heard if act["act"] == "inform" and act.get("op", "=") == "=")
        return [
            (a["slot"], a["value"]) for a in informs if a["slot"] in worded and isinstance(a["value"], str)
        ]

    move: dict[str, Any] = {}
    for place, turn in enumerate(turns, 1):
        reply = turn.reply or {"acts": [{}]}
        found: list[tuple[str, str, str | None]] = [
            (f"not in column {slot}", v, slot) for slot, v in values(turn) if not is_listed(slot, v)
        ]
        asked = move["slot"] if move.get("act") == "request" and move["slot"] in worded else None
        for notice in reply.get("notices", ()):
            if reason := _REASONS.get(notice["kind"]):
                found.append((reason, turn.said, asked if notice["kind"] == "not_understood" else None))
        for reason, text, slot in found if turn.typed else ():
            later = (pair for soon in turns[place : place + _REPAIR_TURNS] for pair in values(soon))
            repair = next((value for name, value in later if name == slot and is_listed(name, value)), None)
            yield _Miss(turn.conversation, reason, normal(text).rstrip(".!?")[:200] or text, slot, repair)
        move = reply["acts"][-1]


def _meant(repairs: list[str | None], nearest: str, likeness: float) -> str | None:
    """One user's second try may be a second choice. Several who agree, or a like meaning, say more."""
    given = Counter(filter(None, repairs))
    value, count = given.most_common(1)[0] if given else (None, 0)
    if 2 * count > given.total() and (count >= 3 or (value == nearest and likeness >= _ALIKE)):
        return value
    return nearest if likeness >= _SYNONYMOUS and given.total() <= 2 * given[nearest] + 1 else None


def _embedding(run: Run) -> Callable[[Sequence[str]], NDArray[np.float32]]:
    """By meaning, or for a run with no encoder by spelling."""
    if run.language and run.language.encoder:
        return Encoder(run.language.encoder).sentences
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=1024)
    return lambda texts: letters.transform(texts).toarray().astype(np.float32)  # pyright: ignore


def _groups(phrases: list[list[_Miss]], vectors: NDArray[np.float32]) -> list[Group]:
    """The commonest phrase that is left gathers those like it."""
    reasons, left, groups = (
        np.array([misses[0].reason for misses in phrases]),
        np.ones(len(phrases), bool),
        [],
    )
    for place, (first, *_) in enumerate(phrases):
        if left[place]:
            is_alike = (vectors @ vectors[place] >= _ALIKE) | (np.arange(len(left)) == place)
            joins = left & is_alike & (reasons == first.reason)
            members = [phrases[one] for one in np.flatnonzero(joins)]
            count = len({miss.conversation for misses in members for miss in misses})
            examples = [misses[0].phrase for misses in members[:_MOST_EXAMPLES]]
            groups.append(Group(count, first.reason, examples, first.conversation))
            left &= ~joins
    return sorted(groups, key=lambda group: -group.count)
