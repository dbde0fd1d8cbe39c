"""rejoinder review"""

from argparse import Namespace

import msgspec

from ..training.feedback import Review, review_logs
from ..training.feedback.reviewing import LEAST_RATINGS
from .output import columns, show
from .records import database, one_line

_LISTED = 15


def run(options: Namespace) -> None:
    with database(options) as engine:
        review = review_logs(options.run, engine)
    if options.json:
        print(msgspec.json.encode(review).decode())
    else:
        show_review(review, _LISTED)


def show_review(review: Review, most: int) -> None:
    if groups := review.misunderstood.groups:
        rows = [[str(one.count), one.reason, _brief(" | ".join(one.examples))] for one in groups[:most]]
        show(f"What was not understood, {len(rows)} of {len(groups)} groups:", "")
        show(columns([["users", "why", "what they said"], *rows]), "")
    else:
        show("No typed message went without being understood.", "")
    if synonyms := review.misunderstood.synonyms:
        slots = {slot: {"synonyms": values} for slot, values in synonyms.items()}
        show(
            "Synonyms to check, and to add under `slots` in domain.yaml:",
            "",
            msgspec.yaml.encode(slots).decode(),
        )
    if review.correlation is None:
        show(f"Predicting ratings takes {LEAST_RATINGS}, not all alike. There are {review.ratings}.")
    elif review.worst:
        rows = [[f"{one.rating:.1f}", one.conversation, _brief(one.opening)] for one in review.worst[:most]]
        show(
            "The unrated conversations that probably went worst:",
            "",
            columns([["rating", "id", "opening"], *rows]),
            "",
        )
        show(
            f"Its rank correlation with {review.ratings} held-out ratings is {review.correlation:.2f}.",
            "Read one with `rejoinder conversations --show ID`.",
        )


def _brief(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= 70 else line[:69] + "…"
