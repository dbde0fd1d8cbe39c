"""Splitting text into tokens, and what English says about a word: its stem and how common it is."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import Stemmer
import yaml

from ...kb.tables.values import normal

ENGLISH = Path(__file__).parents[1] / "lang" / "en"
WORDS: dict[str, list[str]] = {
    name: words.split(", ")
    for name, words in yaml.load((ENGLISH / "words.yaml").read_text("utf-8"), yaml.CBaseLoader).items()
}
FUNCTION_WORDS = frozenset(WORDS["function"])
_EMAIL = r"[\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)+"
_PLAIN = r"""\d{4}-\d\d?-\d\d? | \d+ (?:[.,:/]\d+)*
    | n't\b | '(?:s|m|d|ll|ve|re)\b | \p{L}{1,6} (?=n't\b) | [ap]\.m\b\.? | [\p{L}\p{M}]+
    | \$+ | [<>!]= | [^\s\p{C}]"""
_TOKENS = {False: regex.compile(f"(?ix) {_PLAIN}"), True: regex.compile(f"(?ix) {_EMAIL} | {_PLAIN}")}
_SYMBOLS = {"&": "and", "+": "+", "#": "#"}  # they tell values apart, as in "A+" and "C#"
_IN_FULL = dict(pair.split(":") for pair in WORDS["abbreviations"])
_MOST_TOKENS = 700  # 2,000 characters of English have about 450
_STEMMER = Stemmer.Stemmer("english", 0)


class Token(NamedTuple):
    word: str  # normalised
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    matches = _TOKENS["@" in text].finditer(text.replace("\u2019", "'"))
    return [Token(_normal(found[0]), *found.span()) for found in matches]


def split(text: str) -> list[str]:
    return [_normal(word) for word in _TOKENS["@" in text].findall(text.replace("\u2019", "'"))]


def is_noise(text: str) -> bool:
    """Whether a text has more tokens than any message in a language, each of which would take time to tag."""
    return len(text) > _MOST_TOKENS and len(split(text)) > _MOST_TOKENS


@lru_cache(maxsize=1 << 16)
def _normal(word: str) -> str:
    return normal(word).replace(".m.", "m").replace(".m", "m") if len(word) <= 4 else normal(word)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """What a token counts as in a phrase: no ending and no accents. Punctuation counts as nothing."""
    if word[:1].isalpha():
        word = _IN_FULL.get(word, word)
        word = word.removesuffix("ly") if len(word) > 6 else word  # the stemmer leaves "cheaply" as it is
        return _STEMMER.stemWord(word if word.isascii() else _unaccented(word))
    return word if word[:1].isdigit() or word[:1] == "$" else _SYMBOLS.get(word, "")


def _unaccented(word: str) -> str:
    return regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def key(words: Iterable[str]) -> str:
    """Phrases with one key differ only in endings, spaces and punctuation."""
    return "".join(map(stem, words))


def commonness(word: str) -> float:
    """The Zipf frequency: about 7 for "the", 3 for "veggie" and 0 for what is no English word."""
    return frequencies().get(word, 0.0)


@cache
def frequencies() -> dict[str, float]:
    """Commonest first."""
    import wordfreq

    bands = wordfreq.get_frequency_list("en", "large")
    return {word: zipf for band, words in enumerate(bands) for zipf in [9 - band / 100] for word in words}
