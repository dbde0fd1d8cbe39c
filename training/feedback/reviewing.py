"""What an owner should read in the logs: what was not understood, and the conversations that went worst."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.stats import spearmanr

from ...store.logs import Logged
from ..run import Run
from .misunderstood import Misunderstood, misunderstood
from .ratings import Talk, predict_ratings

LEAST_RATINGS, _MOST_RATINGS = 30, 2000
_MOST_LISTED = 100


class Guess(Struct, frozen=True):
    conversation: str
    rating: float
    opening: str


class Review(Struct, frozen=True):
    misunderstood: Misunderstood
    ratings: int  # that the predictor learned from
    correlation: float | None  # Spearman's, with each of those ratings left out in turn; None if too few
    worst: list[Guess]  # among the unrated


def review(conversations: Sequence[Logged], run: Run) -> Review:
    rated = [one for one in conversations if one.conversation.rating]
    rated = sorted(rated, key=lambda one: one.conversation.updated_at)[-_MOST_RATINGS:]
    unrated = [one for one in conversations if not one.conversation.rating]
    ratings, missed = [one.conversation.rating for one in rated], misunderstood(conversations, run)
    if len(ratings) < LEAST_RATINGS or len(set(ratings)) < 2:
        return Review(missed, len(ratings), None, [])
    predicted = predict_ratings(list(map(_talk, rated)), ratings, list(map(_talk, unrated)))
    worst = [
        Guess(
            unrated[place].conversation.id,
            round(predicted.ratings[place].item(), 2),
            unrated[place].turns[0].said,
        )
        for place in np.argsort(predicted.ratings)[:_MOST_LISTED]
    ]
    return Review(missed, len(ratings), float(spearmanr(predicted.held_out, ratings)[0]), worst)  # pyright: ignore


def _talk(logged: Logged) -> Talk:
    turns = logged.turns
    replies, bookings = (
        [turn.reply or {"text": "", "acts": []} for turn in turns],
        [turn.booking for turn in turns],
    )
    acts = [
        f"{side}-{act['act']}"
        for turn, reply in zip(turns, replies, strict=True)
        for side, own in (("user", turn.heard), ("agent", reply["acts"]))
        for act in own
    ]
    signals = ["done" in bookings, "cancelled" in bookings, logged.conversation.status == "closed"]
    return Talk([turn.said for turn in turns], [reply["text"] for reply in replies], acts, signals)
