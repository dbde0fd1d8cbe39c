"""The owner's own sentences: those in domain.yaml, and files of Rasa NLU YAML."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...agent.acts import MAX_VALUE_LENGTH, Entity
from ...kb.domain import Domain
from ...kb.errors import InputError, brief, suggest
from ...kb.spec.yaml_files import Null, TextLoader, read_yaml
from ...kb.tables.values import normal

MAX_EXAMPLES = 200_000
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::([^()]+))?\)|(\{[^{}]*\})|\[(\{[^{}]*\})[^\]]*\])")


class Sentence(NamedTuple):
    text: str
    entities: tuple[Entity, ...] = ()
    intent: str | None = None


@dataclass
class Labelled:
    sentences: list[Sentence] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)  # from normal text to the value that it stands for
    notes: list[str] = field(default_factory=list)


def read_labelled(domain: Domain) -> Labelled:
    """Raises InputError."""
    spec, found = domain.spec.language, Labelled()
    for text in spec.examples:
        found.sentences.append(sentence := _sentence(text, None, domain.path))
        if not sentence.entities:
            raise InputError(
                f"{domain.path}: the example {brief(text)} marks no value; mark one like [Thai](cuisine)"
            )
        if unknown := next((e.entity for e in sentence.entities if e.entity not in domain.tracked), None):
            raise InputError(
                f"{domain.path}: an example marks no slot {unknown!r}; {suggest(unknown, domain.tracked)}"
            )
    found.sentences += [
        _sentence(text, name, domain.path) for name, texts in spec.intents.items() for text in texts
    ]
    for name in spec.data:
        _read_file(domain.path.parent / name, found)
    if len(found.sentences) > MAX_EXAMPLES:
        raise InputError(
            f"there are {len(found.sentences):,} examples and the limit is {MAX_EXAMPLES:,}; give fewer"
        )
    intents = {sentence.intent for sentence in found.sentences if sentence.intent}
    if not spec.parser and (unused := next((name for name in spec.replies if name not in intents), None)):
        remedy = suggest(unused, intents) if intents else "add examples under language.intents"
        raise InputError(f"{domain.path}: the reply {unused!r} is to no intent; {remedy}")
    for text, entities, _ in found.sentences:
        found.synonyms |= {
            normal(said): e.value for e in entities if (said := text[e.start : e.end]) != e.value
        }
    return found


def _read_file(path: Path, found: Labelled) -> None:
    document = read_yaml(path, TextLoader)
    entries = document.get("nlu") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise InputError(f"{path} has no `nlu` list; give a file of Rasa NLU training data")
    for entry in entries:
        kind = next(
            (k for k in ("intent", "synonym", "regex", "lookup") if isinstance(entry, dict) and k in entry),
            None,
        )
        if not kind or not isinstance(name := entry[kind], str) or not name.strip():
            raise InputError(
                f"{path}: {brief(entry)} is no intent, synonym, regex or lookup; name one of those"
            )
        lines = _examples(entry.get("examples", ""), f"{path}, {kind} {name!r}")
        if kind == "intent":
            found.sentences += [_sentence(line, name.strip(), path) for line in lines]
        elif kind == "synonym":
            found.synonyms |= dict.fromkeys(map(normal, lines), name.strip())
        else:
            found.notes.append(f"Left out of {path.name}: the {kind} {name!r}.")


def _examples(given: Any, where: str) -> list[str]:
    """Rasa writes them as one block of `- ` lines, or as a list of mappings with `text`."""
    if isinstance(given, Null):
        return []
    if isinstance(given, str):
        lines = [
            line.strip() for line in given.splitlines() if line.strip() and not line.strip().startswith("#")
        ]
        if stray := next((line for line in lines if not line.startswith("-")), None):
            raise InputError(f"{where}: the example {brief(stray)} does not start with '- '; add that")
        texts = [line[1:] for line in lines]
    else:
        texts = [item.get("text") if isinstance(item, dict) else item for item in given]
    if not isinstance(given, str | list) or not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"{where}: the examples are not text; write them as lines of '- ' under `examples: |`"
        )
    return [text.strip() for text in texts if text and text.strip()]


def _sentence(marked: str, intent: str | None, path: Path) -> Sentence:
    if len(marked) > 4 * MAX_VALUE_LENGTH:
        raise InputError(f"{path}: the example {brief(marked)} is longer than any message; shorten it")
    text, entities, done = "", [], 0
    for mark in _ENTITY.finditer(marked):
        text += marked[done : mark.start()]
        try:
            fields = json.loads(mark[4] or mark[5]) if not mark[2] else {"entity": mark[2], "value": mark[3]}
            name, value = fields["entity"].strip(), fields.get("value")
        except (ValueError, KeyError, AttributeError):
            raise InputError(
                f'{path}: cannot read the entity in {brief(marked)}; write it as [text]{{"entity": "name"}}'
            ) from None
        entities.append(
            Entity(name, mark[1] if value is None else str(value), len(text), len(text) + len(mark[1]))
        )
        text, done = text + mark[1], mark.end()
    return Sentence(text + marked[done:], tuple(entities), intent)
