"""Public corpora of people's words, as businesses and messages. docs/architecture.md credits them."""

import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rejoinder.kb.domain import load_domain
from rejoinder.nlu.models.encoder import Floats
from rejoinder.nlu.parser.labels import ACTS, SMALL_TALK
from rejoinder.nlu.qa.question_corpus import read_subjects
from rejoinder.nlu.text.tokens import ENGLISH, FUNCTION_WORDS

from .businesses import Business, Column, Mark, Message, read_business, read_message

ANY_ROLE = "*"  # the corpus does not tell "at 7" from "by 7"
LABELS = ENGLISH / "labels"
_BOUND = re.compile(
    r"(?i)\b(around|about|by|after|before|least|most|under|over|than|to|until|till|from|approximately|"
    r"roughly|exactly|near|past|above|within|minimum|of) (the )?$"
)
_COUNTS = "zero one two three four five six seven eight nine".split()
_OTHER_COUNTS = {"1": "just me|only me|just myself|myself|single|alone", "2": "couple|both of us|pair"}
_SURE = frozenset(("marks", "slot acts", "questions", *SMALL_TALK, "cancel", "human", "help", "recall"))
_SGD_ACTS = {"AFFIRM": "affirm", "NEGATE": "deny", "REQUEST_ALTS": "alternatives", "THANK_YOU": "thanks"}
_SGD_ACTS |= {"AFFIRM_INTENT": "affirm", "NEGATE_INTENT": "deny"}
_SGD_MOVES = {"NOTIFY_SUCCESS": "booked", "REQ_MORE": "booked", "NOTIFY_FAILURE": "nomatch", "OFFER": "offer"}
_SGD_MOVES |= {"CONFIRM": "offer", "OFFER_INTENT": "offer", "INFORM": "offer"}
_CLINC = {
    "bot": "are_you_a_bot who_made_you what_is_your_name who_do_you_work_for",
    "chat": "how_old_are_you where_are_you_from do_you_have_pets what_are_your_hobbies",
    **{"joke": "tell_joke", "bye": "goodbye", "thanks": "thank_you", "help": "what_can_i_ask_you"},
    **{"repeat": "repeat", "affirm": "yes", "deny": "no", "unsure": "maybe"},
    "offtopic": """oos meaning_of_life fun_fact definition spelling calculator measurement_conversion
        translate flip_coin roll_dice find_phone taxes w2 income payday pto_balance rollover_401k credit_score
        apr routing improve_credit_score tire_pressure jump_start recipe cook_time exchange_rate timezone
        what_song next_song todo_list smart_home change_volume sync_device plug_type traffic weather
        pin_change freeze_account""",
}
_NLUPP_ACTS = {"affirm": "affirm", "deny": "deny", "handoff": "human", "thank": "thanks", "greet": "hello"}
_NLUPP_ACTS |= {"end_call": "bye", "repeat": "repeat", "dont_know": "unsure"}
_MULTIDOGO_ACTS = {"openinggreeting": "hello", "thankyou": "thanks", "rejection": "deny"}


def lines_of(path: Path) -> Iterator[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def is_held_out(text: str) -> bool:
    """A sixth of Restaurants-8k is for measuring."""
    return zlib.crc32(text.lower().encode()) % 6 == 0


def _mark(text: str, start: int, stop: int, slot: str, values: tuple[str, ...] = ()) -> Mark:
    return Mark(start, stop, slot, ANY_ROLE if _BOUND.search(text[:start]) else "", values)


def sgd(data: Path, phrases: Callable[[Sequence[str]], Floats]) -> list[Business]:
    found = {one["service_name"]: _service(one) for one in lines_of(data / "sgd" / "train-services.jsonl.gz")}
    for dialogue in lines_of(data / "sgd" / "train.jsonl.gz"):
        for before, turn in zip([None, *dialogue["turns"][1::2]], dialogue["turns"][::2], strict=False):
            frame, *others = turn["frames"]
            business, said = found[frame["service"]], before["frames"][0] if before else {}
            acts = said["acts"] if said.get("service") == business.name else []
            if not others and (message := _sgd_message(turn["text"], frame, acts, business, phrases)):
                is_common = not message.marks and zlib.crc32(message.text.encode()) % 3
                is_rare = any(act in ("yes", "no", "any") for act, _ in message.slot_acts)
                business.messages += [message] * (3 if is_rare else not is_common)
    return list(found.values())


def _service(service: dict[str, Any]) -> Business:
    intents = service["intents"]
    given = {name for intent in intents for name in (*intent["required_slots"], *intent["optional_slots"])}
    columns, lines = {}, (LABELS / "sgd-names.txt").read_text("utf-8").splitlines()[1:]
    others = {
        name: names.split(" / ")
        for line in lines
        for own, names in [line.split(": ")]
        for name in own.split()
    }
    for slot in service["slots"]:
        name = slot["name"]
        values = slot["possible_values"] or sorted({row[name] for row in service["rows"] if name in row})
        shapes = {
            "yes/no": "True|False",
            "date": r"\d{4}-\d\d-\d\d",
            "time": r"\d\d:\d\d",
            "number": r"[\d.]+",
        }
        kind = next((k for k in shapes if values and all(re.fullmatch(shapes[k], v) for v in values)), "text")
        if (
            kind == "text"
            and re.search("_name$|^title", name)
            and "name" not in (c.kind for c in columns.values())
        ):
            kind = "name"
        elif re.search("phone|address", name) and name not in given:
            kind = "show"
        names = (
            (name, name, slot["description"].strip()) if len(slot["description"].split()) <= 5 else (name,)
        )
        names += tuple(others.get(name, ()))
        columns[name] = Column(kind, names, tuple(values) * (kind != "yes/no"))
    noun = re.sub(r"e?s$", "", service["service_name"].partition("_")[0].lower())
    return Business(service["service_name"], [(noun,)], columns)


def _sgd_message(
    text: str, frame: Any, before: Any, business: Business, phrases: Callable[[Sequence[str]], Floats]
) -> Message | None:
    marks = [_mark(text, *span) for span in frame["spans"]]
    kinds, slot_acts = {act[0] for act in frame["acts"]}, []
    for act, slot, values, canonical in frame["acts"]:
        if act == "REQUEST" and not values:
            slot_acts.append(("ask", slot))
        elif act == "SELECT" and slot and all(mark.slot != slot for mark in marks):
            return None
        elif act != "INFORM":
            continue
        elif short := {"dontcare": "any", "True": "yes", "False": "no"}.get(values[0]):
            slot_acts.append((short, slot))
        elif all(mark.slot != slot for mark in marks):
            if not (mark := _aligned(text, slot, canonical[0], marks, phrases)):
                return None
            marks.append(mark)
    acts = {_SGD_ACTS[kind] for kind in kinds & _SGD_ACTS.keys()}
    acts |= {"seek"} if kinds == {"INFORM_INTENT"} else set()
    known = _SURE | acts | {"restart", "skip", "repeat", "unsure"}
    known |= set() if kinds & {"SELECT", "GOODBYE", "INFORM_INTENT", "THANK_YOU"} else {"affirm", "bye"}
    known |= {"seek"} if marks or slot_acts else set()
    known -= {"alternatives"} if marks else set()  # "how about Oslo?" is only a wish here
    asked = [slot for act, slot, *_ in before if act == "REQUEST"]
    move = (
        "ask" if asked else next((_SGD_MOVES[k] for k in _SGD_MOVES if any(a[0] == k for a in before)), "-")
    )
    # Of several slots that were asked for at once, our agent would have asked for one.
    topic = asked[zlib.crc32(text.encode()) % len(asked)] if asked else ""
    return Message(text, move, topic, tuple(sorted(marks)), frozenset(acts), tuple(slot_acts), (), known)


def _aligned(
    text: str, slot: str, value: str, marks: Sequence[Mark], phrases: Callable[[Sequence[str]], Floats]
) -> Mark | None:
    """SGD marks no words for a categorical value, so they are found by spelling, or else by meaning."""

    def free(pattern: str) -> list[re.Match[str]]:
        found = re.finditer(rf"(?i)(?<![\w:-])(?:{pattern})(?![\w:])", text)
        return [one for one in found if not any(m.start < one.end() and one.start() < m.stop for m in marks)]

    if value.isdigit():
        spelt = free("|".join([value, *_COUNTS[int(value) :][:1]]))
        found = spelt or free(_OTHER_COUNTS.get(value, value))
        return _mark(text, *found[0].span(), slot) if len(found) == 1 else None
    if found := free(re.escape(value).replace(r"\-", "[ -]?") + "s?"):
        return Mark(*found[0].span(), slot)
    if not (words := [one for one in free(r"[a-z][\w-]+") if one[0].lower() not in FUNCTION_WORDS]):
        return None
    likeness = phrases([one[0].lower() for one in words]) @ phrases([value])[0]
    return Mark(*words[likeness.argmax()].span(), slot, "", (value,)) if likeness.max() > 0.45 else None


def _labels(name: str) -> dict[str, str]:
    lines = (LABELS / f"{name}.txt").read_text("utf-8").splitlines()
    return {key: rest for line in lines if line[:1].isdigit() for key, _, rest in [line.partition(" ")]}


def _labelled(message: Message, labels: str, business: Business) -> Message:
    """The message with the marks, side questions and acts of a line of lang/en/labels/. Raises ValueError."""
    marked, _, acts = f" {labels}".partition(" | ")
    quoted = read_message(f"- > {re.sub('{.*?}', '', marked)} | {acts}", business)
    text, marks, questions = message.text, list(message.marks), []
    for mark in quoted.marks:
        words = re.escape(quoted.text[mark.start : mark.stop])
        found = re.finditer(rf"(?i)(?<![^\W\d]){words}(?![^\W\d])", text)
        free = [one for one in found if not any(m.start < one.end() and one.start() < m.stop for m in marks)]
        marks += [mark._replace(start=one.start(), stop=one.end()) for one in free[:1]]
    if len(marks) < len(message.marks) + len(quoted.marks):
        raise ValueError("the words are not in the message")
    for first, _, last in (one.partition("...") for one in re.findall("{(.*?)}", marked)):
        questions.append((text.index(first), text.rindex(last) + len(last)))
    return quoted._replace(
        text=text,
        move=message.move,
        topic=message.topic,
        marks=tuple(sorted(marks)),
        questions=tuple(questions),
    )


def restaurants8k(data: Path) -> list[Business]:
    """Once with one slot for a name, and once with two."""
    whole, parted = (read_business(LABELS / "businesses" / "restaurants8k.txt") for _ in range(2))
    del parted.columns["name"]
    parted.columns["first_name"] = Column("detail name", ("first name", "given name", "forename"))
    parted.columns["last_name"] = Column("detail name", ("last name", "surname", "family name"))
    labels, joined = _labels("restaurants8k"), {"date": "day", "first_name": "name", "last_name": "name"}
    for number, row in enumerate(lines_of(data / "restaurants8k" / "train.jsonl.gz")):
        for business, names in (
            () if is_held_out(text := row["text"]) else ((whole, joined), (parted, {"date": "day"}))
        ):
            marks: list[Mark] = []
            for start, stop, slot in sorted(row["spans"]):
                stop -= (
                    len(noun[0])
                    if (noun := re.search(r"(?i) (people|persons?|guests?)$", text[start:stop]))
                    else 0
                )
                slot = names.get(slot, slot)
                goes_on = (
                    marks
                    and "name" in marks[-1].slot
                    and "name" in slot
                    and text[marks[-1].stop : start] == " "
                )
                marks.append(marks.pop()._replace(stop=stop) if goes_on else _mark(text, start, stop, slot))
            # Of several slots that were asked for at once, our agent would have asked for one that is given.
            asked = [names.get(slot, slot) for slot in row["asked"]]
            asked.sort(key=lambda slot: all(mark.slot != slot for mark in marks))
            message = Message(
                text,
                "ask" if asked else "-",
                "".join(asked[:1]),
                tuple(marks),
                known=_SURE - {"cancel", "recall"},
            )
            with suppress(ValueError):
                if str(number) in labels:
                    message = _labelled(message, labels[str(number)], business)
                if str(number) in labels or marks:
                    business.messages.append(_after_an_offer(message))
    return [whole, whole, parted]


def _after_an_offer(message: Message) -> Message:
    """These corpora do not say what a yes or a question about a row follows."""
    is_an_answer = message.acts & {"affirm", "deny", "alternatives"} or any(
        a == "ask" for a, _ in message.slot_acts
    )
    return message._replace(move="offer") if is_an_answer and message.move == "-" else message


def star(data: Path) -> list[Business]:
    """A label's line starts with the dialogue and the turn, then the business and the context."""
    dialogues = {one["id"]: one["turns"] for one in lines_of(data / "star" / "dialogues.jsonl.gz")}
    found = {path.stem: read_business(path) for path in sorted((LABELS / "businesses").glob("star-*.txt"))}
    for path in sorted(LABELS.glob("star-*.txt")):
        for key, line in _labels(path.stem).items():
            (dialogue, turn), (context, _, labels) = map(int, key.split(".")), f"{line} ".partition(" > ")
            move, _, topic = context.partition(" ")
            with suppress(ValueError):
                message = Message(dialogues[dialogue][turn]["text"], move, topic)
                found[path.stem].messages.append(_labelled(message, labels, found[path.stem]))
    return list(found.values())


def nlupp(data: Path) -> list[Business]:
    business = read_business(LABELS / "businesses" / "nlupp.txt")
    for row in lines_of(data / "nlupp" / "hotels.jsonl.gz"):
        slots = {name.replace("_", " "): one["span"] for name, one in row.get("slots", {}).items()}
        if slots and slots.keys() <= business.columns.keys() and "request_info" not in row.get("intents", ()):
            marks = sorted(_mark(row["text"], *span, name) for name, span in slots.items())
            business.messages.append(Message(row["text"], marks=tuple(marks), known=frozenset({"marks"})))
    return [business]


def loose_talk(data: Path) -> dict[str, list[Message]]:
    """Messages that name no slot, so that any business may get them, by their act."""
    found, everything = defaultdict(list), Message("").known

    def add(text: str, *acts: str, known: frozenset[str] = everything) -> None:
        move = "confirm" if {"affirm", "deny", "unsure"} & set(acts) else "-"
        found[acts[0]].append(Message(text, move, acts=frozenset(acts), known=known))

    clinc = json.loads(gzip.decompress((data / "clinc150" / "data_full.json.gz").read_bytes()))
    acts = {intent: act for act, intents in _CLINC.items() for intent in intents.split()}
    for text, intent in (*clinc["train"], *clinc["oos_train"] * 5):
        if intent in acts:  # some business may have a table of weather, or of songs
            add(
                text,
                acts[intent],
                known=everything - ({"marks"} if intent in ("weather", "what_song") else set()),
            )
    for row in lines_of(data / "nlupp" / "banking.jsonl.gz"):
        if row.get("intents") and set(row["intents"]) <= _NLUPP_ACTS.keys() and "slots" not in row:
            add(row["text"], *(_NLUPP_ACTS[intent] for intent in row["intents"]))
    for row in lines_of(data / "multidogo" / "train.jsonl.gz"):
        said = [_MULTIDOGO_ACTS[intent] for intent in row["intents"] if intent in _MULTIDOGO_ACTS]
        if len(said) == len(row["intents"]) and set(row["tags"].split()) == {"O"} and len(row["text"]) < 30:
            add(row["text"], *said, known=everything - set(ACTS) | set(said))
    for (subject, _), wordings in read_subjects(load_domain("restaurants"), 0):
        texts = (text.replace("the restaurant", "it") for text in wordings)
        found["question"] += [Message(t, questions=((0, len(t)),), subject=subject) for t in texts]
    return dict(found)
