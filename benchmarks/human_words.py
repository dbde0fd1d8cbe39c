"""Real people's words, with no labels used: MultiWOZ state tracking, and slot F1 on the movie challenge.

Dialogues alternate, in the order of their ids, between a half for development and a half for reporting.
"""

import csv
import gzip
import json
import re
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import REJOINDER, output_of, parse_with, parser, print_row, trained

Acts = list[dict[str, Any]]
Parse = Callable[[list[dict[str, Any]]], list[Acts]]
WOZ_SLOTS = {
    "restaurant": ("food", "area", "pricerange"),
    "hotel": ("area", "pricerange", "type", "stars", "parking", "internet"),
}
_WOZ_DOMAINS = ("restaurant", "hotel", "train", "taxi", "attraction", "police", "hospital")
_WOZ_NAMES = {"price": "pricerange", "addr": "address", "post": "postcode"}
_LEFT_OPEN = ("", "not mentioned", "none")
MOVIE_SLOTS = (
    "moviename",
    "city",
    "state",
    "theater",
    "date",
    "starttime",
    "genre",
    "numberofpeople",
    "video_format",
)
_COUNTING = "zero one two three four five six seven eight nine ten".split()


def plain(value: object) -> str:
    """Spellings that differ in case, spaces, punctuation or a leading "the" count as one."""
    text = re.sub(r"^the ", "", str(value).lower())
    return str(_COUNTING.index(text)) if text in _COUNTING else re.sub(r"[^a-z0-9]", "", text)


def woz_context(system_acts: dict[str, list[list[str]]]) -> Acts:
    """What the wizard last did, in our acts."""
    kinds: dict[str, dict[str, str]] = {}
    for name, pairs in system_acts.items():
        kinds.setdefault(name.split("-")[1], {}).update(
            {_WOZ_NAMES.get(s.lower(), s.lower()): v for s, v in pairs}
        )
    told = kinds.get("Inform", {}) | kinds.get("Recommend", {})
    if "Request" in kinds:
        return [{"act": "request", "slot": next(iter(kinds["Request"]))}]
    if "NoOffer" in kinds or "Book" in kinds:
        return [{"act": "nomatch" if "NoOffer" in kinds else "book"}]
    return [{"act": "offer", "values": {"name": told["name"]}} if "name" in told else {"act": "reqmore"}]


def woz_turns(options: Namespace, domain: str) -> Iterator[dict[str, Any]]:
    dialogues = json.loads(gzip.decompress((options.data / "multiwoz" / "val.json.gz").read_bytes()))
    chosen = sorted(
        key for key, one in dialogues.items() if [d for d in _WOZ_DOMAINS if one["goal"].get(d)] == [domain]
    )
    for key in chosen[options.half == "report" :: 2]:
        log = dialogues[key]["log"]
        for turn in range(0, len(log), 2):
            state = log[turn + 1]["metadata"][domain]["semi"]
            context = woz_context(log[turn - 1]["dialog_act"]) if turn else []
            yield {
                "text": log[turn]["text"],
                "context": context,
                "state": {s: plain(v) for s, v in state.items() if v not in _LEFT_OPEN},
            }


def joint_accuracy(
    turns: list[dict[str, Any]], parse: Parse, slots: tuple[str, ...], show: bool
) -> list[float]:
    """Shares of turns whose state is right: as labelled, with "don't care" as no wish, and with names."""
    right, state, wrong_before = np.zeros(3), dict[str, str](), set[str]()
    for turn, acts in zip(turns, parse(turns), strict=True):
        state = state if turn["context"] else {}
        for act in acts:
            if act["act"] == "dontcare":
                state[act["slot"]] = "dontcare"
            elif act["act"] == "inform" and act.get("op") != "!=":
                state[act["slot"]] = plain(
                    act["value"][0] if isinstance(act["value"], list) else act["value"]
                )
            elif act["act"] in ("affirm", "request") and turn["context"] and "values" in turn["context"][0]:
                state["name"] = plain(turn["context"][0]["values"]["name"])  # the user takes up the offer
        wrong = {slot for slot in (*slots, "name") if state.get(slot) != turn["state"].get(slot)}
        breaks_a_wish = any(
            {state.get(slot), turn["state"].get(slot)} != {None, "dontcare"} for slot in wrong - {"name"}
        )
        right += (wrong <= {"name"}, not breaks_a_wish, not wrong)
        if show and (new := wrong - wrong_before - {"name"}):
            print(
                turn["context"],
                turn["text"],
                {slot: (state.get(slot), turn["state"].get(slot)) for slot in new},
                acts,
            )
        wrong_before = wrong
    return (right / len(turns)).tolist()


def movie_turns(options: Namespace) -> Iterator[dict[str, Any]]:
    with gzip.open(options.data / "challenge-movie" / "movie_all.tsv.gz", "rt", encoding="utf-8-sig") as file:
        context: Acts = []
        for session, number, _, speaker, text, *acts in list(
            csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        )[1:]:
            context = [] if number == "1" else context
            parts = [
                (name.strip(), part.strip().partition("="))
                for name, inside in re.findall(r"(\w+)\((.*?)\)(?=\s|$)", " ".join(acts))
                for part in inside.split(";")
            ]
            if speaker == "agent":
                asked = [slot for name, (slot, _, value) in parts if name == "request" and not value]
                context = [{"act": "request", "slot": asked[0]} if asked else {"act": "reqmore"}]
            elif int(session) % 2 == (options.half == "report"):
                values = {
                    (slot, plain(one))
                    for _, (slot, _, value) in parts
                    if value and slot in MOVIE_SLOTS
                    for one in value.split("#")
                }
                yield {"text": text, "context": context, "values": values}


def slot_f1(turns: list[dict[str, Any]], parse: Parse, show: bool) -> list[float]:
    """Over (slot, value) pairs; and over slots alone, as the labels quote the user and we quote the table."""
    counts = Counter[tuple[str, bool]]()
    for turn, acts in zip(turns, parse(turns), strict=True):
        informs = [act for act in acts if act["act"] == "inform" and act["slot"] in MOVIE_SLOTS]
        found = {
            (act["slot"], plain(one))
            for act in informs
            for one in (act["value"] if isinstance(act["value"], list) else [act["value"]])
        }
        for by_value in (True, False):
            ours, theirs = (
                {pair if by_value else pair[0] for pair in pairs} for pairs in (found, turn["values"])
            )
            counts.update(
                {("shared", by_value): 2 * len(ours & theirs), ("all", by_value): len(ours) + len(theirs)}
            )
        if show and found != turn["values"]:
            print(
                turn["context"],
                turn["text"],
                "| missed",
                turn["values"] - found,
                "| added",
                found - turn["values"],
                [a for a in acts if "text" in a],
            )
    return [counts["shared", by_value] / counts["all", by_value] for by_value in (True, False)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--half", choices=["development", "report"], default="report")
    arguments.add_argument("--show", action="store_true", help="print the turns that go wrong")
    options = arguments.parse_args()
    print_row("", "", "As labelled", "Wishes only", "With the name")
    for domain, slots in WOZ_SLOTS.items():
        folder, run = options.work / f"woz-{domain}" / domain, options.work / f"woz-{domain}" / "run"
        if not run.exists():
            output_of(*REJOINDER, "init", folder, "--table", options.data / "multiwoz" / f"{domain}_db.json")
            output_of(*REJOINDER, "train", folder, "--out", run)
        turns = list(woz_turns(options, domain))
        shares = joint_accuracy(turns, parse_with(run), slots, options.show)
        print_row(f"MultiWOZ {domain}", f"{len(turns)} turns", *(f"{share:.3f}" for share in shares))
    turns = list(movie_turns(options))
    scores = slot_f1(turns, parse_with(trained(options, "movie")), options.show)
    print_row(
        "Movie challenge", f"{len(turns)} turns", f"F1 {scores[0]:.3f}", f"{scores[1]:.3f} for slots alone"
    )


if __name__ == "__main__":
    main()
