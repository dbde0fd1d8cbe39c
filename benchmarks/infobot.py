"""The experiment of Dhingra et al. (2017) as they ran it: their user, their tracker and rule, and a ceiling.

Nothing here uses rejoinder's simulator, tracker or lookup. Only the users' wording is rejoinder's.
"""

import csv
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import NormalDist
from typing import NamedTuple, Protocol

import numpy as np
from rejoinder.nlu.text.tokens import FUNCTION_WORDS

SLOTS = ("director", "distributor", "genre", "year", "rating", "certificate")
HIDDEN, SLIPS, BLUR, SPREAD, LISTED, TURN_LIMIT = 0.2, 0.05, 0.5, 0.5, 5, 10
_DECIMALS = {"year": 0, "rating": 1}
_PULL = 10  # the hand-made tracker's C
Row = dict[str, str]
Said = dict[str, str | None]  # by slot; None is "I don't know"


def films(data: Path, count: int | None) -> list[Row]:
    """All the films, or `count` that lack nothing, by the directors who made most."""
    rows = []
    for film in json.loads(gzip.decompress((data / "movies-vega" / "movies.json.gz").read_bytes())):
        year = int(film["Release Date"][-4:])
        cells = [film[name] for name in ("Title", "Director", "Distributor", "Major Genre")]
        cells += [
            year - 100 * (year > 2011),
            film["IMDB Rating"],
            film["MPAA Rating"],
        ]  # 1946 is given as 2046
        row = {name: "" if c is None else str(c) for name, c in zip(("title", *SLOTS), cells, strict=True)}
        rows += [row | {"rating": row["rating"] and f"{float(row['rating']):.1f}"}] if row["title"] else []
    rows = list({row["title"]: row for row in rows}.values())  # a list is judged by its titles
    whole = [row for row in rows if all(row.values())]
    made = Counter(row["director"] for row in whole)
    return sorted(whole, key=lambda row: (-made[row["director"]], row["director"]))[:count] if count else rows


class Table:
    """`whole` is what users remember, and `shown` what agents have."""

    def __init__(self, rows: list[Row]) -> None:
        draw, self.whole = Random(0), rows
        self.shown = [row | {slot: "" for slot in SLOTS if draw.random() < HIDDEN} for row in rows]
        self.values = {slot: sorted({row[slot] for row in rows} - {""}) for slot in SLOTS}
        self.codes, self.true_codes = self._coded(self.shown), self._coded(rows)
        self.priors, self.true_priors = self._shares(self.codes), self._shares(self.true_codes)

    def _coded(self, rows: list[Row]) -> dict[str, np.ndarray]:
        """-1 for an empty cell."""
        codes = {slot: {value: n for n, value in enumerate(self.values[slot])} for slot in SLOTS}
        return {slot: np.array([codes[slot].get(row[slot], -1) for row in rows]) for slot in SLOTS}

    def _shares(self, codes: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        counts = {s: np.bincount(codes[s] + 1, minlength=len(self.values[s]) + 1)[1:] for s in SLOTS}
        return {slot: count / count.sum() for slot, count in counts.items()}

    def write(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, self.shown[0])
            writer.writeheader()
            writer.writerows(self.shown)

    def best(self, posterior: np.ndarray) -> list[str]:
        return [self.whole[row]["title"] for row in np.argsort(-posterior, kind="stable")[:LISTED]]


class User:
    """Knows half of one row. The same question gets the same answer, whichever agent asks it."""

    def __init__(self, table: Table, name: str) -> None:
        self._table, self.name, self._times, draw = table, name, Counter[str](), Random(name)
        while True:
            number = draw.randrange(len(table.whole))
            self.row = table.whole[number]
            filled = [slot for slot in SLOTS if self.row[slot]]
            self.known = draw.sample(filled, max(1, len(filled) // 2))
            alike = np.all([table.true_codes[s] == table.true_codes[s][number] for s in self.known], 0)
            if alike.sum() <= LISTED:
                break
        self.opening = {slot: self.recall(slot) for slot in self.known[: draw.randint(1, len(self.known))]}

    def recall(self, slot: str) -> str | None:
        if slot not in self.known:
            return None
        self._times[slot] += 1
        draw = Random(f"{self.name} {slot} {self._times[slot]}")
        value = draw.choice(self._table.values[slot]) if draw.random() < SLIPS else self.row[slot]
        if draw.random() >= BLUR:
            return value
        if slot in _DECIMALS:
            return f"{draw.gauss(float(value), SPREAD):.{_DECIMALS[slot]}f}"
        return draw.choice(_less_a_word(value))


def _less_a_word(value: str) -> list[str]:
    words = value.split()
    return [" ".join(words[:n] + words[n + 1 :]) for n in range(len(words))] if len(words) > 1 else [value]


class Bot(Protocol):
    def hear(self, said: Said, text: str | None) -> str | list[str] | None:
        """The slot that it asks for, or the titles that it lists, or None for any other move."""
        ...


class Score(NamedTuple):
    success: float
    turns: float
    reward: float


def play(bot: Bot, user: User, words: Callable[[Said, str | None, str], str] | None) -> Score:
    """`words` turns what is said, given the slot that was asked for and a seed, into text."""
    said, asked = user.opening, None
    for turn in range(1, TURN_LIMIT + 1):
        move = bot.hear(said, words and words(said, asked, f"{user.name} {asked} {said}"))
        if isinstance(move, list):
            place = move.index(user.row["title"]) if user.row["title"] in move[:LISTED] else None
            paid = -1 if place is None else 2 * (1 - place / LISTED)
            return Score(place is not None, turn, paid - 0.1 * (turn - 1))
        asked = move
        said = {asked: user.recall(asked)} if asked else {user.known[0]: user.recall(user.known[0])}
    return Score(False, TURN_LIMIT, -1 - 0.1 * (TURN_LIMIT - 1))


def _entropy(chances: np.ndarray) -> float:
    return float(-chances @ np.log2(np.maximum(chances, 1e-300)))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+\.\d|\w+", text.casefold())) - FUNCTION_WORDS


class Keywords:
    """Which values each word is in, for the hand-made tracker."""

    def __init__(self, table: Table) -> None:
        self.table, self._holders = table, {slot: dict[str, list[tuple[int, float]]]() for slot in SLOTS}
        for slot in SLOTS:
            for code in np.flatnonzero(table.priors[slot]).tolist():
                for word in (words := _words(table.values[slot][code])):
                    self._holders[slot].setdefault(word, []).append((code, 1 / len(words)))

    def shares(self, slot: str, words: set[str]) -> np.ndarray:
        found = np.zeros(len(self.table.values[slot]))
        for code, share in (pair for word in words for pair in self._holders[slot].get(word, ())):
            found[code] += share
        return found


class RuleSoft:
    """The paper's rule with its hand-made tracker. Given acts, it reads each value for its own slot alone."""

    def __init__(self, keywords: Keywords) -> None:
        self._keywords, self._table = keywords, keywords.table
        self._counts = {slot: prior.copy() for slot, prior in self._table.priors.items()}
        self._known, self._asked = dict.fromkeys(SLOTS, True), list[str]()

    def hear(self, said: Said, text: str | None) -> str | list[str]:
        table, posterior = self._table, np.ones(len(self._table.whole))
        for slot, counts in self._counts.items():
            words, is_asked = (
                _words(said.get(slot) or "" if text is None else text),
                self._asked[-1:] == [slot],
            )
            shares = self._keywords.shares(slot, words)
            counts += _PULL * (shares + (text is None or slot in words) + is_asked) * (shares > 0)
            self._known[slot] = bool(shares.any()) or (self._known[slot] and not is_asked)
            if self._known[slot]:
                ratios = counts / counts.sum() / np.maximum(table.priors[slot], 1e-300)
                posterior *= np.append(ratios, 1)[table.codes[slot]]
        posterior /= posterior.sum()
        entropies = {}
        for slot in (slot for slot in SLOTS if slot not in self._asked):
            masses = np.bincount(table.codes[slot] + 1, posterior, len(table.values[slot]) + 1)
            entropy = _entropy(masses[1:] + masses[0] * table.priors[slot])
            entropies |= {slot: entropy} if entropy >= max(1, _entropy(table.priors[slot]) / 2) else {}
        if _entropy(posterior) < 1 or not entropies:
            return table.best(posterior)
        self._asked.append(max(entropies, key=entropies.__getitem__))
        return self._asked[-1]


class ErrorModel:
    """The chance of each answer, given each true value."""

    def __init__(self, table: Table) -> None:
        self.table, self._found = table, dict[tuple[str, str], np.ndarray]()

    def likelihoods(self, slot: str, said: str) -> np.ndarray:
        if (slot, said) not in self._found:
            spoken = np.array([self._spoken(slot, said, value) for value in self.table.values[slot]])
            self._found[slot, said] = (1 - SLIPS) * spoken + SLIPS * spoken.mean()
        return self._found[slot, said]

    def _spoken(self, slot: str, said: str, value: str) -> float:
        if slot in _DECIMALS:
            bell, half = NormalDist(float(value), SPREAD), 0.5 / 10 ** _DECIMALS[slot]
            blurred = bell.cdf(float(said) + half) - bell.cdf(float(said) - half)
        else:
            forms: Sequence[str] = _less_a_word(value)
            blurred = forms.count(said) / len(forms)
        return (1 - BLUR) * (said == value) + BLUR * blurred


class Ceiling:
    """Asks for every slot, hears acts, and ranks by the true error model and the true shares of values."""

    def __init__(self, model: ErrorModel) -> None:
        self._model, self._table, self._left = model, model.table, list(SLOTS)
        self._likelihoods = {slot: np.ones(len(values)) for slot, values in self._table.values.items()}

    def hear(self, said: Said, text: str | None) -> str | list[str]:
        for slot, value in said.items():
            self._likelihoods[slot] *= 1 if value is None else self._model.likelihoods(slot, value)
        if self._left:
            return self._left.pop()
        table = self._table
        factors = [
            np.append(chances, chances @ table.true_priors[slot])[table.codes[slot]]
            for slot, chances in self._likelihoods.items()
        ]
        return table.best(np.prod(factors, 0))
