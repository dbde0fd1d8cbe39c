"""How often the shipped parser reads a message wholly right, on people's words and on held-out messages.

No business here is in its training text, and each has only its table. `--show` prints what goes wrong.
"""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from common import parser, print_row
from human_words import plain
from rejoinder.agent import acts as a
from rejoinder.agent.shorthand import briefly
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.spec.schema import clock_at
from rejoinder.nlu.language import English
from rejoinder.nlu.quantities.reading import Frame, read

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from held_out import held_out_messages
from parser.corpora import is_held_out, lines_of


class Result(NamedTuple):
    is_right: bool
    report: str  # of what was said, meant and heard


def heard(language: English, text: str, *context: dict[str, Any]) -> list[a.UserAct]:
    return a.user_acts(language.parse(text, a.agent_acts(list(context))))


def from_table(options: Namespace, name: str, rows: list[dict[str, Any]], /, **details: Any) -> Domain:
    """The domain that `init` makes, with any details added."""
    if not (folder := options.work / "understanding" / name).exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.with_suffix(".json").write_text(json.dumps(rows))
        init_domain(folder, folder.with_suffix(".json"))
        lines = "".join(f"      {name}: {json.dumps(settings)}\n" for name, settings in details.items())
        text = (folder / "domain.yaml").read_text("utf-8")
        (folder / "domain.yaml").write_text(text.replace("    details:\n", f"    details:\n{lines}"), "utf-8")
    return load_domain(folder)


def cambridge(options: Namespace) -> list[dict[str, Any]]:
    return json.loads((options.data / "multiwoz" / "restaurant_db.json").read_text())


def restaurants8k(options: Namespace) -> Iterator[Result]:
    """The corpus marks words and gives no values, so the right value is the grammar's reading of them."""
    types = {"people": "number", "date": "date", "time": "time", "name": "text"}
    rows = [
        {"restaurant": row["name"], "food": row["food"], "area": row["area"]} for row in cambridge(options)
    ]
    domain = from_table(
        options, "restaurants8k", rows, **{name: {"type": kind} for name, kind in types.items()}
    )
    language, now = English(domain), datetime(2018, 1, 1, 9)
    for row in lines_of(options.data / "restaurants8k" / "train.jsonl.gz"):
        if not is_held_out(text := row["text"]):
            continue
        said = {slot: text[start:stop] for start, stop, slot in row["spans"]}
        names = [said.pop(part) for part in ("first_name", "last_name") if part in said]
        right: dict[str, Any] = {"name": plain(" ".join(names))} if names else {}
        for slot, words in said.items():
            reading: Any = read("party" if slot == "people" else slot, words, Frame(now))
            found = reading and {"people": reading.numbers, "date": reading.days, "time": reading.times}[slot]
            right[slot] = (
                found[0].low
                if found and len(found) == 1 and found[0].low == found[0].high
                else "no single value"
            )
        asked = [{"act": "request", "slot": slot.rpartition("_")[2]} for slot in row["asked"][:1]]
        with clock_at(now):
            acts = heard(language, text, *asked)
        doubts = [{one.slot for one in act.readings} for act in acts if isinstance(act, a.Ambiguous)]
        ours: dict[str, Any] = {" or ".join(slots): "no single value" for slots in doubts}
        for act in (act for act in acts if isinstance(act, a.Inform) and act.slot in types):
            value = "" if isinstance(act.value, tuple) else domain.meaning(act.slot, act.value)
            ours[act.slot] = (
                plain(value)
                if act.slot == "name"
                else value
                if isinstance(value, float)
                else "no single value"
            )
        yield Result(
            ours == right,
            f"{row['asked']} {text} | {row['spans'] and said} {names} | {list(map(briefly, acts))}",
        )


def sgd(options: Namespace) -> Iterator[Result]:
    """Turns that give a value, in the dev split's services that the train split lacks."""
    seen = {service["service_name"] for service in lines_of(options.data / "sgd" / "train-services.jsonl.gz")}
    languages = {
        name: English(from_table(options, name, service["rows"]))
        for service in lines_of(options.data / "sgd" / "dev-services.jsonl.gz")
        if (name := service["service_name"]) not in seen
    }
    for dialogue in list(lines_of(options.data / "sgd" / "dev.jsonl.gz"))[options.half == "test" :: 2]:
        for before, turn in zip([None, *dialogue["turns"][1::2]], dialogue["turns"][::2], strict=False):
            frame, *others = turn["frames"]
            given = {
                slot: (*said, *canonical) for act, slot, said, canonical in frame["acts"] if act == "INFORM"
            }
            if others or not given or not (language := languages.get(frame["service"])):
                continue
            last = (
                before["frames"][0]["acts"]
                if before and before["frames"][0]["service"] == frame["service"]
                else []
            )
            asked = [{"act": "request", "slot": slot} for act, slot, *_ in last if act == "REQUEST"]
            shown = {slot: values[0] for act, slot, _, values in last if act in ("OFFER", "CONFIRM")}
            context = asked[:1] or [{"act": "offer", "values": shown}] * bool(shown)
            with clock_at(datetime(2019, 3, 1, 0, 1)):
                acts = heard(language, turn["text"], *context)
            wishes: dict[str, list[Any]] = {}
            for act in (act for act in acts if isinstance(act, a.Inform | a.DontCare)):
                wishes.setdefault(act.slot, []).append(act)
            is_right = wishes.keys() == given.keys() and all(
                _admits(own, given[slot], language.domain) for slot, own in wishes.items()
            )
            said = f"{frame['service']} {[one['slot'] for one in asked]} {turn['text']}"
            yield Result(is_right, f"{said} | {given} | {list(map(briefly, acts))}")


def _admits(acts: list[Any], spellings: tuple[str, ...], domain: Domain) -> bool:
    """Whether the acts give just this value. "Around 7" is labelled 7, so a range may have it as middle."""
    if isinstance(acts[0], a.DontCare):
        return spellings[0] == "dontcare"
    right = {domain.meaning(acts[0].slot, {"True": "yes", "False": "no"}.get(one, one)) for one in spellings}
    ours: list[Any] = [
        domain.meaning(act.slot, v) for act in acts for v in Constraint(act.slot, act.value).values
    ]
    if [act.op for act in acts] == [">=", "<="] and len(ours) == 2:
        return sum(ours) / 2 in right
    return len(ours) == 1 and acts[0].op != "!=" and plain(ours[0]) in map(plain, right)


def woz(options: Namespace) -> Iterator[Result]:
    """Joint goal accuracy over food, area and price range."""
    language, names = English(from_table(options, "woz", cambridge(options))), {"price range": "pricerange"}
    slots = ("food", "area", "pricerange")
    for dialogue in list(lines_of(options.data / "woz-translated" / "en.jsonl.gz"))[
        options.half == "test" :: 2
    ]:
        ours, theirs = dict[str, str](), dict[str, str]()
        for number, turn in enumerate(dialogue):
            asked = [
                {"act": "request", "slot": names.get(one, one)}
                for one in turn["system_acts"]
                if isinstance(one, str)
            ]
            acts, was_right = (
                heard(language, turn["transcript"], *(asked[:1] or [{"act": "offer"}] * bool(number))),
                ours == theirs,
            )
            theirs |= {
                names.get(slot, slot): plain(value).replace("center", "centre")
                for slot, value in turn["turn_label"]
                if slot != "request"
            }
            for act in acts:
                if isinstance(act, a.DontCare) and act.slot in slots:
                    ours[act.slot] = "dontcare"
                elif isinstance(act, a.Inform) and act.slot in slots and act.op != "!=":
                    ours[act.slot] = plain(Constraint("", act.value).values[0])
            said = f"{turn['system_acts']} {turn['transcript']} | {turn['turn_label']}"
            yield Result(ours == theirs, f"{said} | {list(map(briefly, acts))}" if was_right else "")


def messages(options: Namespace) -> Iterator[Result]:
    return (Result(*pair) for pair in held_out_messages(Path(__file__).with_name("messages") / options.half))


def main() -> None:
    sets = {one.__name__: one for one in (restaurants8k, sgd, woz, messages)}
    arguments = parser(__doc__)
    arguments.add_argument("--half", choices=["development", "test"], default="test")
    arguments.add_argument("--only", choices=list(sets), nargs="+", default=list(sets))
    arguments.add_argument("--show", action="store_true")
    options = arguments.parse_args()
    for name in options.only:
        results = list(sets[name](options))
        for report in (one.report for one in results if options.show and one.report and not one.is_right):
            print(report)
        print_row(name, len(results), f"{sum(one.is_right for one in results) / len(results):.3f}")


if __name__ == "__main__":
    main()
