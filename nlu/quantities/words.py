"""Cutting a span into tokens, and saying which symbols of the grammar each one may be."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from .grammar import Grammar

_MOST_CHARACTERS, _MOST_TOKENS, _MOST_DIGITS = 160, 24, 15
_TOKEN = re.compile(r"\d+|[^\W\d_]+|(?<=\d)\.(?=\d)|[<>!]=|[^\s.!?;()\[\]\"*_]")
_FIGURE = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*")
_PLAIN = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u2044", "-----/", "'`\u2018\u2019\u201c\u201d")


class Token(NamedTuple):
    symbols: list[tuple[str, int, Any]]  # each with the number of tokens that it covers, and its value
    is_optional: bool  # a comma, or a hyphen that may only join words


def tokens(grammar: Grammar, text: str, decimal: str) -> list[Token]:
    """None at all for a text that is too long to be one value."""
    if len(text) > _MOST_CHARACTERS:
        return []
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼½¾])", " ", text)).translate(_PLAIN)
    found = list(_TOKEN.finditer(text))
    if len(found) > _MOST_TOKENS or any(len(m[0]) > _MOST_DIGITS and m[0].isdecimal() for m in found):
        return []
    figures = {m.start() + m[0].startswith("."): m[0] for m in _FIGURE.finditer(text)}
    result = []
    for match in found:
        word, start = match[0].lower(), match.start()
        symbols: list[tuple[str, int, Any]] = [
            (symbol, 1, None) for symbol in _symbols(grammar, word, match[0].istitle())
        ]
        if word.isdecimal():
            symbols += [(f"DIGITS{len(word)}", 1, int(word)), ("DIGITS", 1, int(word))]
            symbols += [("PADDED", 1, int(word))] * (word[0] == "0")
            if start in figures and (value := _figure(figures[start], decimal)) is not None:
                symbols.append(("FIGURE", len(_TOKEN.findall(figures[start])), value))
        joins = word == "-" and start > 0 and any(map(str.isalpha, text[start - 1 : start + 2]))
        result.append(Token(symbols, word == "," or joins))
    return result


def _figure(text: str, decimal: str) -> float | None:
    """A mark that cannot be grouping thousands is a decimal one, whatever the column uses."""
    for point, mark in (",.", ".,") if decimal == "," else (".,", ",."):
        if re.fullmatch(rf"(\d*|[1-9]\d?\d?([{mark}]\d\d\d?)*[{mark}]\d\d\d)([{point}]\d+)?", text):
            return float(text.replace(mark, "").replace(point, "."))
    return None


@lru_cache(maxsize=4096)
def _symbols(grammar: Grammar, word: str, is_capitalised: bool) -> list[str]:
    if word in grammar.words or not word.isalpha():
        return grammar.words.get(word, [])
    ending = next((word[-n:] for n in (3, 2, 1) if f"*{word[-n:]}" in grammar.words), "")
    unknown = grammar.words.get(f"*{ending}", []) + grammar.words.get("^", []) * is_capitalised
    if len(word) < 5 or word.removesuffix(ending) in grammar.words:  # a plural is no slip for its singular
        return unknown
    rivals = [known for known in grammar.words if known[0] == word[0] and len(known) >= 6]
    for distance, known in sorted((OSA.distance(word, known, score_cutoff=2), known) for known in rivals):
        # Two slips are forgiven only where they are letters doubled or left single.
        if distance == 1 or (distance == 2 and _undoubled(word) == _undoubled(known)):
            return grammar.words[known] + unknown
    return unknown


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)
