"""The consent guard on people's answers to "please confirm" in the dev split of Schema-Guided Dialogue.

An answer that only affirms should book. One that negates, gives a value or asks something should not.
"""

import gzip
import json
from collections import Counter
from itertools import pairwise
from typing import Any

from common import parser, print_row
from rejoinder.agent.acts import Affirm, Offer
from rejoinder.kb.domain import load_domain
from rejoinder.nlu.consent.guard import Guard


def acts_of(turn: dict[str, Any]) -> set[str]:
    return {act[0] for frame in turn["frames"] for act in frame["acts"]} - {"THANK_YOU"}


def main() -> None:
    guard, counts = Guard(load_domain("restaurants")), Counter[tuple[str, bool]]()
    with gzip.open(parser(__doc__).parse_args().data / "sgd" / "dev.jsonl.gz") as lines:
        pairs = [pair for line in lines for pair in pairwise(json.loads(line)["turns"])]
    for question, answer in pairs:
        acts = acts_of(answer)
        if "CONFIRM" in acts_of(question) and (acts == {"AFFIRM"} or acts & {"NEGATE", "INFORM", "REQUEST"}):
            books = Affirm() in guard.checked([], answer["text"], [Offer({}, 1, "")], is_alone=True)
            counts["a plain yes" if acts == {"AFFIRM"} else "more than a yes", books] += 1
    print_row("Answer", "Count", "Books")
    for kind in ("a plain yes", "more than a yes"):
        print_row(kind, counts[kind, True] + counts[kind, False], counts[kind, True])


if __name__ == "__main__":
    main()
