"""What an action says: Rasa's messages, and the named responses of a Rasa domain file."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from ...kb.errors import InputError
from ...kb.spec.yaml_files import read_yaml
from ..monitoring import log

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([\w-]+)\}")
_NOTHING = (None, "", [], {})


@dataclass
class ActionMessage:
    lines: list[str] = field(default_factory=list)
    buttons: list[tuple[str, str]] = field(default_factory=list)  # each a title and a payload
    attachments: list[dict[str, Any]] = field(default_factory=list)


class _Equals(Struct):
    name: str
    value: Any = None

    def holds(self, slots: Mapping[str, Any]) -> bool:
        held = slots.get(self.name)
        if isinstance(held, str) and isinstance(self.value, str):
            return held.casefold() == self.value.casefold()
        return held == self.value


class _Variant(Struct):
    condition: list[_Equals] | str = []  # text is an expression of Rasa Pro's, which is never taken to hold
    channel: str | None = None
    text: Any = None
    buttons: Any = None
    quick_replies: Any = None
    elements: Any = None
    image: Any = None
    attachment: Any = None
    custom: Any = None

    def suits(self, slots: Mapping[str, Any], channel: str) -> bool:
        if isinstance(self.condition, str) or self.channel not in (None, channel):
            return False
        return all(part.holds(slots) for part in self.condition)


class _DomainFile(Struct):
    responses: dict[str, list[_Variant]]


class Responses:
    def __init__(self, path: Path | None) -> None:
        self._variants = _read(path) if path else {}

    def utterance(self, message: dict[str, Any], slots: dict[str, Any], channel: str) -> ActionMessage:
        """No shape of message is an error, since the action that sent it has done its work."""
        given = {name: value for name, value in message.items() if value not in _NOTHING}
        if name := given.get("response"):
            named = _filled(self._variant(str(name), slots, channel), slots | given)
            given = named | given | {"buttons": _listed(named.get("buttons")) + _listed(given.get("buttons"))}
        said = ActionMessage()
        for part in (given, *_elements(given)):
            _add(said, part)
        return said

    def _variant(self, name: str, slots: dict[str, Any], channel: str) -> dict[str, Any]:
        """As in Rasa, one for this channel goes before one for any, and then one with a condition."""
        suited = [variant for variant in self._variants.get(name, ()) if variant.suits(slots, channel)]
        if not suited:
            problem = "no variant of the response applies"
            problem = problem if name in self._variants else "no such response; give its file as --responses"
            log(problem, logging.WARNING, response=name)
            return {}
        return msgspec.structs.asdict(max(suited, key=lambda one: (bool(one.channel), bool(one.condition))))


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """With each `{name}` replaced, in text at any depth."""
    if isinstance(template, dict):
        return {name: _filled(part, values) for name, part in template.items()}
    if isinstance(template, list):
        return [_filled(part, values) for part in template]
    if not isinstance(template, str):
        return template

    def replacement(found: re.Match[str]) -> str:
        if not found[1]:  # a payload's own braces may be doubled, or may just close two objects
            return found[0][0] if "{{" in template else found[0]
        value = str(values.get(found[1], found[0]))
        return json.dumps(value)[1:-1] if re.match(r"/\w+\{", template) else value

    return _PLACEHOLDER.sub(replacement, template)


def _elements(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Cards as plain messages, which is how Rasa sends them on a channel that has no cards."""
    for element in _listed(message.get("elements")):
        card = _titled(element)
        words = (str(card[part]) for part in ("title", "subtitle") if card.get(part) not in _NOTHING)
        yield {"text": ": ".join(words), "buttons": card.get("buttons"), "image": card.get("image_url")}


def _add(said: ActionMessage, message: dict[str, Any]) -> None:
    if message.get("text") not in _NOTHING:
        said.lines.append(str(message["text"]))
    for button in map(_titled, _listed(message.get("buttons")) + _listed(message.get("quick_replies"))):
        title = str(button.get("title", ""))
        if button.get("url") and not button.get("payload"):
            said.lines.append(f"{title}: {button['url']}")
        else:
            said.buttons.append((title, str(button.get("payload") or "/")))
    attached = {kind: message[kind] for kind in ("attachment", "custom") if message.get(kind)}
    attached |= {"image": str(message["image"])} if message.get("image") else {}
    said.attachments += filter(None, [attached])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _titled(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"title": value}


class _RasaLoader(yaml.CSafeLoader):
    """Rasa reads YAML 1.2, in which `Yes` and `19:30` are text."""


_RasaLoader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+\.[0-9]+",
    "merge": "<<",
}.items():
    _RasaLoader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def _read(path: Path) -> dict[str, list[_Variant]]:
    try:
        return msgspec.convert(read_yaml(path, _RasaLoader), _DomainFile).responses
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}; give a Rasa domain file that has `responses`") from None
