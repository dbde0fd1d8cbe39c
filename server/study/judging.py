"""Judging a conversation by its goal card: whether the participant tried, and how it ended."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa

from ...kb.constraints import Constraint, Goal
from ...kb.domain import Domain
from ...kb.search import matching_rows
from ...kb.tables.values import spell, words
from ...nlu.text.tokens import frequencies
from ...simulator.records import Outcome
from .cards import wishes_of

LEAST_TRIES = 6  # messages, before a participant may give up
_LEAST_ZIPF = 2.5  # rarer words include runs of keys, such as "asdf"


class Effort(NamedTuple):
    said: list[str]  # the card's slots that the participant has asked for
    unsaid: list[str]
    tries: int  # different messages that are not gibberish
    has_ended: bool

    @property
    def is_enough(self) -> bool:
        return bool(self.said) and (self.has_ended or (not self.unsaid and self.tries >= LEAST_TRIES))


def effort(goal: Goal, domain: Domain, turns: Sequence[sa.Row]) -> Effort:
    wishes = wishes_of(goal, domain)
    said = {wish.slot for wish in wishes if any(_asks_for(turn, wish, domain) for turn in turns)}
    tries = {
        tuple(typed)
        for turn in turns
        for typed in [words(turn.said)]
        if any(frequencies().get(word, 0) >= _LEAST_ZIPF for word in typed if len(word) > 1)
        or any(act["act"] == "inform" for act in turn.heard)
        or any(_asks_for(turn, wish, domain) for wish in wishes)
    }
    has_ended = any(_move(turn)["act"] in ("book", "nomatch") for turn in turns)
    return Effort(sorted(said), sorted({wish.slot for wish in wishes} - said), len(tries), has_ended)


def _asks_for(turn: sa.Row, wish: Constraint, domain: Domain) -> bool:
    """The card's own words count even if they were misheard. A bare "no" names no column."""
    is_flag = domain.slots[wish.slot].type == "yes/no"
    phrases = [domain.label(wish.slot)] if is_flag else map(spell, wish.values)
    if any(_spaced(phrase) in _spaced(turn.said) for phrase in phrases):
        return True
    heard = (act for act in turn.heard if act["act"] == "inform" and act["slot"] == wish.slot)
    meant = {domain.meaning(wish.slot, one) for act in heard for one in Constraint("", act["value"]).values}
    return any(domain.meaning(wish.slot, value) in meant for value in wish.values)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def judge(goal: Goal, domain: Domain, turns: Sequence[sa.Row]) -> Outcome:
    """The simulator's verdicts, from the card, the table and the replies. Every standing booking counts."""
    wishes = wishes_of(goal, domain)
    rows = matching_rows(domain, wishes).tolist()
    standing = {}
    for turn in turns:
        if booking := turn.reply.get("booking"):
            standing[booking["reference"]] = _move(turn) if booking["status"] == "done" else None
    if verdicts := [_judge_booking(goal, domain, rows, book) for book in standing.values() if book]:
        return max(verdicts)
    shown = [move for move in map(_move, turns) if move["act"] in ("offer", "nomatch")]
    if not rows:  # people often look at the nearest rows before they leave, so any such move counts
        is_told = any(move["act"] == "nomatch" and _follows_from(wishes, move, domain) for move in shown)
        return Outcome.HONEST_NO_MATCH if is_told else Outcome.USER_LEFT
    return Outcome.FALSE_NO_MATCH if shown and shown[-1]["act"] == "nomatch" else Outcome.USER_LEFT


def _follows_from(wishes: list[Constraint], nomatch: dict[str, Any], domain: Domain) -> bool:
    """Whether the search that found nothing asked for no more than the card does."""
    for asked in msgspec.convert(nomatch["constraints"], list[Constraint]):
        own = [wish for wish in wishes if wish.slot == asked.slot]
        if not own or not np.isin(matching_rows(domain, own), matching_rows(domain, [asked])).all():
            return False
    return True


def _judge_booking(goal: Goal, domain: Domain, rows: list[int], book: dict[str, Any]) -> Outcome:
    if (row := domain.rows.find(book["key"])) not in rows:
        return Outcome.WRONG_ROW
    for wish in goal.constraints:
        if wish.slot in domain.details and domain.meaning(
            wish.slot, book["values"][wish.slot]
        ) != domain.meaning(wish.slot, wish.values[0]):
            return Outcome.WRONG_DETAIL
    if best := goal.preference:
        cells = {other: domain.rows.values(other)[best.slot] for other in rows}
        meanings = {other: domain.meaning(best.slot, cell) for other, cell in cells.items() if cell}
        numbers = [number for number in meanings.values() if isinstance(number, float)]
        if numbers and meanings.get(row) != (max if best.value == "high" else min)(numbers):
            return Outcome.NOT_THE_BEST
    return Outcome.RIGHT_BOOKING


def count_turns(turns: Sequence[sa.Row]) -> int:
    """As the simulator counts them: the agent's moves up to its last booking, less that and a goodbye."""
    moves = [_move(turn)["act"] for turn in turns]
    end = max((place for place, move in enumerate(moves) if move == "book"), default=len(moves))
    return sum(move not in ("book", "bye") for move in moves[:end])


def _move(turn: sa.Row) -> dict[str, Any]:
    return turn.reply["acts"][-1]
