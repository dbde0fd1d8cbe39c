"""Composing messages about any business from the clauses in lang/en/clauses.txt."""

import re
from contextlib import suppress

from rejoinder.nlu.ontology.slot_profiles import topics
from rejoinder.nlu.text.grammar import read_rules

from .augmentation import Augmenter
from .businesses import Business, Column, Message, read_message
from .frames import name_of, value_of

_RULES = read_rules("clauses")
_BOUNDS = ("", "", "", "==", "~", "<", "<=", "<=", ">", ">=", ">=", "!=")
_FAMILIES = {"name": "text", "list": "text", "party": "number"}


class Composer:
    def __init__(self, business: Business, augmenter: Augmenter) -> None:
        self._business, self._augmenter, self._draw = business, augmenter, augmenter.draw

    def message(self) -> list[Message]:
        """A search with some wishes, and sentences about other slots before or after it."""
        draw, business, columns = self._draw, self._business, self._business.columns
        usable = [name for name, column in columns.items() if self._is_usable(column)]
        slots = draw.sample(usable, min(len(usable), draw.choice((1, 1, 1, 2, 2, 2, 3, 3, 4))))
        wishes, sentences, acts = [], [], []
        for name in slots:
            kind, act = self._kind(columns[name]), self._act(columns[name])
            is_shared = (
                kind in ("date", "time") and sum(self._kind(one) == kind for one in columns.values()) > 1
            )
            is_alone = act not in ("", "yes", "no") or self._augmenter.chance(0.4)
            words, acts = (
                {"label": name_of(columns[name], business, draw)},
                acts + [f"{act} {name}"] * bool(act),
            )
            words["b"] = "" if act else self._bound(name, columns[name], has_label=is_alone or is_shared)
            topic = self._topic(columns[name])
            if is_alone:
                rules = (
                    [f"sentence {act} {kind}", f"sentence {act} {topic}"]
                    if act
                    else [f"sentence {topic}", f"sentence {kind}"]
                )
                is_plain = kind == "yes/no" or self._augmenter.chance(0.5)
                sentences.append(self._say(*rules * is_plain, f"sentence {act or 'value'}", **words))
            else:
                rules = [f"after {topic}"] * (self._augmenter.chance(0.75) and topic not in ("date", "time"))
                rules += [f"after {act or kind}"] * (not is_shared)
                wishes.append(self._say(*rules, "after text", **words))
        if wishes:
            item = " ".join(["{noun}", *(f"{wish} {self._say('joint')}" for wish in wishes[:-1]), wishes[-1]])
            search = self._say("remembered" if business.finds else "search", item=item)
            sentences.insert(draw.choice((0, 0, len(sentences))), search)
        if self._augmenter.chance(0.07):
            sentences.append(self._side_question())
        if business.finds and self._augmenter.chance(0.2):
            sentences.insert(draw.choice((0, len(sentences))), self._say("forgotten"))
        joint = draw.choice((". ", ". ", ", ", " and ", ", also "))
        text = joint.join(sentences).replace("?.", "?").replace("?,", "?").replace(" ,", ",")
        text = text.replace("{noun}", draw.choice(business.nouns[0]))
        move = draw.choice(("-", "-", "more", "offer", "nomatch"))
        with suppress(ValueError):  # a value may have a bracket of its own
            return [read_message(f"{move} > {' '.join(text.split())} | {', '.join(acts)}", business)]
        return []

    def _side_question(self) -> str:
        """About a yes/no column of some other business."""
        columns, draw = self._business.columns, self._draw
        label = name_of(self._augmenter.stranger(columns, (), ("yes/no",)), self._business, draw)
        titles = [name for name, column in columns.items() if column.kind == "name" and column.values]
        row = f"[{value_of(columns[titles[0]], self._augmenter)}]({titles[0]} about)" if titles else "it"
        return "{" + self._say("side question", label=label, row=draw.choice((row, row, "it"))) + "}"

    def _say(self, *rules: str, **words: str) -> str:
        templates = next(_RULES[rule] for rule in rules if rule in _RULES)
        template = self._draw.choice(self._draw.choice(templates))
        return re.sub(r"\{(\w+)\}", lambda hole: words.get(hole[1], hole[0]), template)

    def _is_usable(self, column: Column) -> bool:
        is_free = column.kind in ("detail name", "detail phone", "detail email", "detail text")
        return not is_free and (column.task == 0 or len(self._business.nouns) == 1)

    def _kind(self, column: Column) -> str:
        return column.kind.removeprefix("detail ")

    def _topic(self, column: Column) -> str:
        """Its topic, unless another column has the same, so that the topic's words would not tell which."""

        def of(one: Column) -> str:
            words = f" {re.sub('[^a-z]+', ' ', one.names[0].lower())} "
            fitting = (t for t in topics().values() if self._kind(one) in t.types)
            return next((t.name for t in fitting if any(f" {word} " in words for word in t.columns)), "")

        return (
            of(column)
            if sum(of(other) == of(column) for other in self._business.columns.values()) == 1
            else ""
        )

    def _act(self, column: Column) -> str:
        if column.kind.startswith("detail"):
            return ""
        usual = {
            "show": ["ask"],
            "yes/no": ["yes", "yes", "no", "no", "ask", "any"],
            "number": [*[""] * 12, "ask", "ask", "any", "lowest", "highest"],
            "name": ["", "ask"],
        }.get(column.kind, [*[""] * 6, "ask", "any"])
        return self._draw.choice(usual + ["unknown"] * self._business.finds)

    def _bound(self, name: str, column: Column, has_label: bool) -> str:
        kind, topic = self._kind(column), self._topic(column)
        family, is_bounded = _FAMILIES.get(kind, kind), not column.kind.startswith("detail")
        role = (
            self._draw.choice(_BOUNDS)
            if is_bounded or (family != "number" and self._augmenter.chance(0.2))
            else ""
        )
        role = role if f"{family} {role}".strip() in _RULES and (kind != "name" or has_label) else ""
        value = value_of(column, self._augmenter)
        if topic == "year" and role[:1] in ("<", ">") and self._augmenter.chance(0.25):
            value, topic = self._say("age"), ""
        elif topic == "year" and self._augmenter.chance(0.2):
            value = self._say("decade")
        if is_bounded and not role and family != "text" and self._augmenter.chance(0.2):
            return self._say("range", v=f"[{value}", w=f"{value_of(column, self._augmenter)}]({name})")
        marked = f"[{value}]({name} {role})"
        is_topical = topic == "year" or self._augmenter.chance(0.3)
        rules = [f"{topic} {role}".strip()] * (is_topical and bool(topic) and (bool(role) or not has_label))
        return marked if has_label and not role else self._say(*rules, f"{family} {role}".strip(), v=marked)
