"""Filling the sentence frames that suit any business with the slots and values of one."""

import re
from random import Random

from rejoinder.nlu.ontology.slot_profiles import column_label

from .augmentation import Augmenter, rewritten, slots_of
from .businesses import Business, Column, Message

_HOLE = re.compile(r"<(?:old )?(\w+)>")
_ALSO = {"text": ("list",), "detail date": ("date",), "detail time": ("time",), "show": ("number",)}


def filled(frame: Message, frames: Business, business: Business, augmenter: Augmenter) -> list[Message]:
    """Empty if the business lacks a slot of some kind that the frame needs."""
    draw, slots = augmenter.draw, dict[str, str]()
    if augmenter.is_answered(frame, business):
        return []
    for name in sorted({*slots_of(frame), frame.topic, *_HOLE.findall(frame.text)} & frames.columns.keys()):
        kinds = (frames.columns[name].kind, *_ALSO.get(frames.columns[name].kind, ()))
        fitting = [
            key
            for key, column in business.columns.items()
            if column.kind in kinds and key not in slots.values()
        ]
        is_unclear = kinds[0].startswith("detail") and len(fitting) > 1 and name != frame.topic
        if is_unclear or not fitting:
            return []
        slots[name] = draw.choice(fitting)
    for place, mark in enumerate(frame.marks):
        if mark.slot in slots:
            now = frame.marks[place]
            if frame.text[now.start : now.stop] == "_":
                frame = rewritten(
                    frame, now.start, now.stop, value_of(business.columns[slots[mark.slot]], augmenter)
                )
    for hole in reversed(list(_HOLE.finditer(frame.text))):
        column = business.columns.get(slots.get(hole[1], ""))
        words = value_of(column, augmenter) if column and " " in hole[0] else name_of(column, business, draw)
        frame = rewritten(frame, *hole.span(), words)
    marks = tuple(mark._replace(slot=slots.get(mark.slot, mark.slot)) for mark in frame.marks)
    slot_acts = tuple((act, slots[slot]) for act, slot in frame.slot_acts)
    return [frame._replace(topic=slots.get(frame.topic, ""), marks=marks, slot_acts=slot_acts)]


def name_of(column: Column | None, business: Business, draw: Random) -> str:
    label = column_label(draw.choice(column.names if column else business.nouns[0])).lower()
    return re.sub("^(is|has) ", "", label)


def value_of(column: Column, augmenter: Augmenter) -> str:
    if column.kind in ("date", "time") or column.kind.startswith("detail"):
        return augmenter.phrase(column.kind)
    value, unit = augmenter.draw.choice(column.values or ("2",)), column.unit or ""
    if unit and augmenter.chance(0.6):
        return f"{value} {unit}" if unit.isalpha() else unit + value
    return value.lower() if augmenter.chance(0.6) else value
