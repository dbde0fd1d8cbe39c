"""Which slots a number, a year or a clock time can be about, going by its form and the words beside it."""

import re
from collections.abc import Sequence

import numpy as np

from ..models.features import Fit, Floats
from ..models.labels import OPS, Role
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import Profile
from ..text.quantities import is_an_age, read_number
from .rules.parties import LARGEST_PARTY, may_be_a_party
from .tagger import Tagged

_CLOCK = re.compile(r"\d:\d\d|\b([ap]m|noon|midday|midnight|clock|morning|afternoon|evening)\b")
_TO_A_CLOCK_TIME = re.compile(r"(and|to|or|-) \d\d?(:\d\d)? [ap]m\b")
_YEAR = re.compile(r"19\d\d|20[0-4]\d|(the )?(19|20)?\d0 '?s")
_WHEN = {"after", "before", "since", "from", "in", "until"}
_ARRIVING = re.compile(r"\b(arriv\w+|(get|be|gets|getting) (me |us )?(there|in)|reach\w*|lands?)\b")
_LEAVING = re.compile(r"\b(leav\w+|depart\w*|set off)\b")
_DAYS, _SUMS = {"today", "tomorrow", "tonight"}, {"lakh", "lakhs", "lac", "crore", "grand"}
_AT, _SHIFTS = {"at", "after", "before"}, {"earlier", "later"}
_LEADS = {"for", "of", *_AT, *_WHEN}
_COUNTED = ("people", "count", "nights")


class QuantitySlots:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        kinds = np.array([*((p.slot.use == "search" and p.quantity) or "" for p in profiles), ""])
        topics = np.where(kinds != "", [*(profile.topic.name for profile in profiles), ""], "")
        self._details = np.array([*(profile.is_detail for profile in profiles), False])
        self._numbers, self._times = kinds == "number", kinds == "time"
        self._counts = np.isin(topics, _COUNTED)
        self._years = ~self._details & ((topics == "year") | (kinds == "date"))
        self._days, self._prices = kinds == "date", topics == "price"
        self._parties = self._details & (topics == "people")
        self._has_age = "age" in topics
        self._leaving, self._arriving = topics == "leaving", topics == "arriving"

    def chances(self, scan: Scan, span: Tagged) -> Floats | None:
        """None if the form leaves it to the tagger."""
        fits, best = span.fits, span.slots.argmax()
        if span.role == Role.ASK and scan.words[0] == "who" and self._numbers[best]:
            return _shared(span, np.zeros_like(self._numbers))
        if span.role not in OPS:  # "a later one"
            is_of_a_row = scan.words[span.start] in _SHIFTS and scan.is_thing(span.stop, span.stop + 1)
            if is_of_a_row and self._days[best] and self._leaving.any():  # "a later flight" keeps the day
                return _shared(span, self._leaving)
            is_an_end = (self._leaving | self._arriving)[best] and span.role >= Role.PREFER
            return self._of_a_time(scan, span, self._times) if is_an_end else None
        if not fits[:, Fit.READABLE].any():
            return None
        said, before = " ".join(scan.words[span.start : span.stop]), scan.words[: span.start][-2:]
        near = Fit.BEFORE if before[-1:] == ["for"] else Fit.ELSEWHERE  # "for" parts it from an earlier name
        has_cue = fits[best, Fit.ASKED] or fits[best, Fit.UNIT] or fits[best, Fit.INSIDE : near].any()
        is_guess = best == len(fits) - 1 or not has_cue
        is_hour = is_guess and said.isdecimal() and float(said) <= 24 and not _AT.isdisjoint(before[-1:])
        opens_a_range = said.isdecimal() and _TO_A_CLOCK_TIME.match(" ".join(scan.words[span.stop :][:3]))
        if _CLOCK.search(said) or ((is_hour or opens_a_range) and self._times.any()):
            return self._of_a_time(scan, span, fits[:, Fit.READABLE] > 0)
        if self._years.any() and not self._has_age and is_an_age(scan.words, span.start, span.stop):
            return _shared(span, self._years)
        slots = self._better_than_a_guess(scan, span, said, before) if is_guess else None
        return None if slots is None or slots[best] else _shared(span, slots)

    def _better_than_a_guess(
        self, scan: Scan, span: Tagged, said: str, before: list[str]
    ) -> np.ndarray | None:
        """The slots for a number that nothing ties to the one that the tagger chose."""
        fits, best = span.fits, span.slots.argmax()
        is_unplaced, is_in_range = best == len(fits) - 1, fits[:, Fit.IN_RANGE] > 0
        is_dating = said.endswith("s") or not _WHEN.isdisjoint(before)
        if _YEAR.fullmatch(said) and is_dating and self._years.any():
            return self._years
        if is_unplaced and said in _DAYS:
            return self._days
        if is_unplaced and not _SUMS.isdisjoint(scan.words[span.start : span.stop + 3]):
            return self._prices
        is_unlikely = is_unplaced or (self._numbers[best] and span.slots[best] < 0.9)
        if is_unlikely and self._parties.any() and may_be_a_party(scan.words, span.stop - 1):
            return self._parties
        if (with_unit := self._numbers & (fits[:, Fit.UNIT] > 0)).sum() == 1:
            return with_unit
        is_bare = span.role == Role.IS and said.isdecimal() and not _LEADS.intersection(before[-1:])
        if is_bare and (read_back := self._numbers & (fits[:, Fit.STATED] > 0)).sum() == 1:
            return read_back  # with no unit and no name, it corrects the number that was just read back
        if not self._numbers[best] or self._details[best]:
            return None
        is_far_out = not fits[best, Fit.NEAR_RANGE] and span.role == Role.IS
        if is_far_out and (details := self._details & self._numbers & is_in_range).any():
            return details
        number = read_number(said.split()) if before[-1:] == ["for"] and said.isalnum() else None
        is_party = (
            number and number.low <= LARGEST_PARTY and not (self._counts[best] or fits[best, Fit.STATED])
        )
        return self._counts & is_in_range if is_party else None

    def _of_a_time(self, scan: Scan, span: Tagged, is_readable: np.ndarray) -> Floats | None:
        best = span.slots.argmax()
        if self._leaving.any() and self._arriving.any() and not span.fits[:, Fit.ASKED][self._times].any():
            is_named = span.fits[best, Fit.INSIDE : Fit.ELSEWHERE].reshape(3, 4)[:, :3].any()
            return None if is_named and self._times[best] else self._leaving_or_arriving(scan, span)
        is_misplaced = self._numbers[best] or (best == len(span.slots) - 1 and self._times.any())
        return _shared(span, self._times & is_readable) if is_misplaced else None

    def _leaving_or_arriving(self, scan: Scan, span: Tagged) -> Floats:
        """A bare time is most likely when to leave, and is held in doubt. A bare deadline may be either."""
        before = " ".join(scan.words[: span.stop])
        leaves, arrives = (
            max((m.end() for m in cue.finditer(before)), default=0) for cue in (_LEAVING, _ARRIVING)
        )
        if leaves or arrives or scan.words[span.start - 1 : span.start] == ["by"]:
            return _shared(span, self._leaving if leaves > arrives else self._arriving)
        if span.role in (Role.BELOW, Role.AT_MOST):
            return (0.5 * self._leaving + 0.45 * self._arriving).astype(np.float32)
        return _shared(span, self._leaving) * np.float32(0.6)


def _shared(span: Tagged, slots: np.ndarray) -> Floats:
    """The chances if it is one of these slots, or else none."""
    chances = (span.slots + 1e-6) * slots
    chances[-1] = not slots.any()
    return (0.9 * chances / chances.sum()).astype(np.float32)
