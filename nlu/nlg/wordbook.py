"""The language's data files, and the bits of grammar that they spell out."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import yaml

from ..text.tokens import ENGLISH


@cache
def language_file(name: str) -> dict[str, Any]:
    return yaml.load((ENGLISH / f"{name}.yaml").read_text("utf-8"), yaml.CBaseLoader)


WORDS = language_file("phrases")


def found(pattern: str, text: str) -> str:
    """The part of the text that has the pattern of this name, if any."""
    match = re.search(WORDS["patterns"][pattern], text, re.IGNORECASE)
    return match[0] if match else ""


def form_for(forms: Mapping[str, str], text: str) -> str:
    return next((form for pattern, form in forms.items() if re.search(pattern, text, re.IGNORECASE)), "")


def rewritten(rules: str, text: str) -> str:
    """The text after the first of these rules that applies to it."""
    return next((re.sub(old, new, text) for old, new in WORDS[rules].items() if re.search(old, text)), text)


def with_article(noun: str) -> str:
    return form_for(WORDS["articles"], noun).format(noun)


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {WORDS[word]} {parts[-1]}" if len(parts) > 1 else "".join(parts)
