"""What the server says itself, about things that the agent does not know of."""

from typing import Any

from ...kb.domain import Domain
from ...nlu.nlg.wordbook import language_file
from ..runs.buttons import Button, button

_WORDS = language_file("server")


def notice(domain: Domain, kind: str, fields: dict[str, Any]) -> str:
    return _filled(_WORDS["notices"][kind], domain, fields)


def question(domain: Domain, kind: str, fields: dict[str, Any]) -> tuple[str, list[Button]]:
    entry = _WORDS["questions"][kind]
    buttons = [button(title, act) for act, title in entry.items() if act != "text"]
    return _filled(entry["text"], domain, fields), buttons


def _filled(sentence: str, domain: Domain, fields: dict[str, Any]) -> str:
    noun = _WORDS["nouns"][domain.spec.language.booking]
    return sentence.format(booking=noun, Booking=noun.capitalize(), **fields)
