"""Which slots a number, a year or a clock time can be about, going by its form and the words beside it."""

import re
from collections.abc import Sequence

import numpy as np

from .features import Fit, Floats
from .labels import OPS, Role
from .lexicon import Scan
from .quantities import is_an_age
from .tagger import Tagged
from .topics import Profile

_CLOCK = re.compile(r"\d:\d\d|\b([ap]m|noon|midday|midnight|clock|morning|afternoon|evening)\b")
_YEAR = re.compile(r"(19\d\d|20[0-4]\d)( '?s)?")
_WHEN = {"after", "before", "since", "from", "in", "until"}
_ARRIVING = re.compile(
    r"\b(arriv\w+|(get|be|gets|getting) (me |us )?(there|in|to|into|at)|reach\w*|lands?)\b"
)
_LEAVING = re.compile(r"\b(leav\w+|depart\w*|set off)\b")
_DAYS, _SUMS = {"today", "tomorrow", "tonight"}, {"lakh", "lakhs", "lac", "crore", "grand"}
_COUNTED = ("people", "count", "nights")


class QuantitySlots:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        kinds = np.array([*((p.slot.use == "search" and p.quantity) or "" for p in profiles), ""])
        topics = np.where(kinds != "", [*(profile.topic.name for profile in profiles), ""], "")
        self._details = np.array([*(profile.is_detail for profile in profiles), False])
        self._numbers, self._times, self._counts = (
            kinds == "number",
            kinds == "time",
            np.isin(topics, _COUNTED),
        )
        self._years = ~self._details & ((topics == "year") | (kinds == "date"))
        self._days, self._prices = kinds == "date", topics == "price"
        self._has_age = "age" in topics
        self._leaving, self._arriving = topics == "leaving", topics == "arriving"

    def chances(self, scan: Scan, span: Tagged) -> Floats | None:
        """None if the form leaves it to the tagger."""
        fits, best = span.fits, span.slots.argmax()
        if span.role == Role.ASK and scan.words[0] == "who" and self._numbers[best]:
            return _shared(span, np.zeros_like(self._numbers))
        if span.role not in OPS:  # "a later one"
            is_an_end = (self._leaving | self._arriving)[best] and span.role >= Role.PREFER
            return self._of_a_time(scan, span, self._times) if is_an_end else None
        if not (is_readable := fits[:, Fit.READABLE] > 0).any():
            return None
        said, before = (
            " ".join(scan.words[span.start : span.stop]),
            scan.words[max(0, span.start - 2) : span.start],
        )
        is_pointed_to = (
            fits[:, Fit.ASKED] + fits[:, Fit.UNIT] + fits[:, Fit.INSIDE : Fit.ELSEWHERE].sum(1) > 0
        )
        is_guess = not is_pointed_to[best] or best == len(fits) - 1
        is_hour = (
            said.isdigit() and int(said) <= 24 and before[-1:] in (["after"], ["before"], ["at"]) and is_guess
        )
        if _CLOCK.search(said) or (is_hour and self._times.any()):
            return self._of_a_time(scan, span, is_readable)
        if self._years.any() and not self._has_age and is_an_age(scan.words, span.start, span.stop):
            return _shared(span, self._years)
        if not is_guess:
            return None
        if _YEAR.fullmatch(said) and not _WHEN.isdisjoint(before) and self._years.any():
            return None if self._years[best] else _shared(span, self._years)
        if best == len(fits) - 1:
            if said in _DAYS and self._days.any():
                return _shared(span, self._days)
            if self._prices.any() and not _SUMS.isdisjoint(scan.words[span.start : span.stop + 3]):
                return _shared(span, self._prices)
        if (with_unit := self._numbers & (fits[:, Fit.UNIT] > 0)).sum() == 1:
            return _shared(span, with_unit)
        is_far_out = self._numbers[best] and not fits[best, Fit.NEAR_RANGE] and span.role == Role.IS
        if is_far_out and (details := self._details & self._numbers & (fits[:, Fit.IN_RANGE] > 0)).any():
            return None if self._details[best] else _shared(span, details)
        is_party = before[-1:] == ["for"] and said.isalnum() and is_readable[best]
        if is_party and self._numbers[best] and not self._counts[best] and not fits[best, Fit.STATED]:
            small = self._counts & (fits[:, Fit.IN_RANGE] > 0)
            return None if said.isdigit() and int(said) > 12 else _shared(span, small)
        return None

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
