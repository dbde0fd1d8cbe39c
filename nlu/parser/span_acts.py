"""What each tagged span says, as acts with calibrated confidences."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...agent import acts as a
from ...agent.stages.non_task_acts import listed_rows
from ...kb.constraints import Constraint
from ...kb.search import matching_rows
from ..models.features import Features, Fit, asked_slot
from ..models.labels import OPS, Role
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import Profile
from ..text.quantities import in_digits, may_be_date, read_number, read_place
from ..text.tokens import FUNCTION_WORDS
from .linking import ValueLink, Way
from .normalisation import Normaliser
from .rules.free_text import could_be_a_name, is_introduced, whole_name
from .rules.recollection import HAZY
from .rules.remarks import counts_other_things, has_other_subject
from .slot_choice import MUCH_LIKE_A_VALUE, SlotChooser, are_equals
from .tagger import Tagged

# The log odds that a value is right: weights for the tagger's log odds of the role and of the slot, then a
# term for each Way. `train` rescales them for its domain.
USUAL_CALIBRATION = np.array([0.45, 0.45, 0.5, 0.0, -0.5, -0.5, -1.0, -3.0, -2.5, 0.0], np.float32)
_LEAST_UNLISTED = 0.85  # with less certainty and no other grounds, what a column lacks is named, not held
_NOT_NEEDED = re.compile(r"(n't|not|dont|no) (really )?(need|require)( \w+){0,2}$")
_RIVAL, _EQUAL_RIVAL = 0.25, 0.05  # a slot this likely makes a word ambiguous; less will do if both have it


class Heard(NamedTuple):
    """An act, the tokens that it came from, and for a value how it was found."""

    act: a.UserAct
    start: int = 0
    stop: int = 0
    way: Way | None = None


def recalibrated(calibration: np.ndarray, slope: float, shift: float) -> np.ndarray:
    """The weights that scale the log odds of every confidence by `slope`, and then add `shift`."""
    return (slope * calibration + shift * (np.arange(len(calibration)) >= 2)).astype(np.float32)


class SpanReader:
    def __init__(self, features: Features, wishes: Normaliser, calibration: np.ndarray) -> None:
        self._features, self._wishes, self._calibration = features, wishes, calibration.tolist()
        self._chooser, self._finds = SlotChooser(features), features.lexicon.domain.task.finds

    def read(self, scan: Scan, span: Tagged, context: Sequence[a.AgentAct]) -> list[Heard]:
        move, none = context[-1] if context else None, len(span.slots) - 1
        if span.role == Role.PICK and _has_nothing_to_pick(scan, span, move):
            span = span._replace(role=Role.IS)
        if span.role == Role.PICK:
            place = read_place(scan.words[span.start : span.stop], len(listed_rows(context)) or 1)
            return [Heard(a.Pick(place), span.start, span.stop)] if place else []
        span = span._replace(slots=self._chooser.chances(scan, span))
        best, *rivals = np.argsort(-span.slots)[:3].tolist()
        name = self._features.names[best]
        is_amount = name and span.role in OPS and span.fits[best, Fit.READABLE] > span.fits[best, Fit.UNIT]
        if is_amount and has_other_subject(scan, span.start):
            return []
        if is_amount and counts_other_things(scan, span.stop, name or ""):
            return self._unplaced(scan, span)
        readings = self._readings(scan, span, best, move)
        for rival in (rival for rival in rivals if span.slots[rival] > _EQUAL_RIVAL and best != none):
            others = self._readings(scan, span, rival, move)
            is_close = span.slots[rival] > _RIVAL or are_equals(span, best, rival)
            if not readings:
                best, readings = rival, others
            elif is_close and self._are_rivals(readings, others):
                options = tuple(_unscored(heard.act) for heard in (*readings, *others))
                return [Heard(a.Ambiguous(scan.quote(span.start, span.stop), options), span.start, span.stop)]
        return readings or self._unplaced(scan, span)

    def read_whole(self, scan: Scan, profile: Profile) -> list[Heard]:
        """The whole text as a value of the slot that was asked for, if it is one."""
        if has_other_subject(scan, len(scan.words) - 1):
            return []
        span = Tagged(0, len(scan.tokens), Role.IS, 0.9, np.ones(1, np.float32), np.zeros(0, np.float32))
        links = self._wishes.values(scan, span, profile, True)
        return [
            self._informed(link, span, profile, 0.99)
            for link in links
            if link.way not in (Way.UNLISTED, Way.GUESSED)
        ]

    def _readings(self, scan: Scan, span: Tagged, place: int, move: a.AgentAct | None) -> list[Heard]:
        """What a span says if it is about this slot."""
        if (name := self._features.names[place]) is None:
            return []
        profile, fit, role = self._features.profiles[name], span.fits[place], span.role
        is_one_member = profile.slot.type == "list" and not fit[Fit.IS_WHOLE_NAME]
        names_a_row = profile.topic.name == "name" and fit[[Fit.VALUE, Fit.SYNONYM, Fit.PART]].any()
        is_not_needed = role == Role.NOT and _NOT_NEEDED.search(" ".join(scan.words[: span.start]))
        is_recalled = self._finds and fit[Fit.VALUE] and not isinstance(move, a.Offer)  # "was it a comedy?"
        if role == Role.ASK and not (
            names_a_row or is_recalled
        ):  # "does the Roxy have parking?" asks about parking
            about = (
                self._wishes.values(scan, span._replace(role=Role.IS), profile, False)
                if is_one_member
                else []
            )
            act = a.Question(name, str(about[0].value) if about else None)
        elif role == Role.OPTIONS:
            act = a.Options(name)
        elif profile.slot.use == "show":
            return []
        elif role == Role.ANY or is_not_needed:
            act = a.Repeat() if is_one_member else a.DontCare(name)  # the other members are still wanted
        else:
            return self._wish(
                scan, span._replace(role=Role.IS) if role == Role.ASK else span, place, profile, move
            )
        return [Heard(act, span.start, span.stop)]

    def _wish(
        self, scan: Scan, span: Tagged, place: int, profile: Profile, move: a.AgentAct | None
    ) -> list[Heard]:
        """A value, or else an order such as "the cheapest"."""
        fit, chance, is_asked = span.fits[place], float(span.slots[place]), profile.name == asked_slot(move)
        if profile.topic.name == "guest" and not self._is_a_name(scan, span, is_asked):
            return []
        is_value = span.role in OPS or (span.role == Role.PREFER and (fit[Fit.VALUE] or fit[Fit.SYNONYM]))
        as_value = span if span.role in OPS else span._replace(role=Role.IS)
        links = self._wishes.values(scan, as_value, profile, is_asked) if is_value else []
        is_unlisted = bool(links) and links[0].way == Way.UNLISTED
        if is_unlisted and (fit[Fit.IS_WHOLE_NAME] or _is_empty(scan, span)):
            return []
        if links and not (is_unlisted and fit[Fit.HAS_ADJECTIVE]):
            is_sure = not is_unlisted or chance * span.certainty > _LEAST_UNLISTED
            is_a_day = may_be_date(scan.words[span.start : span.stop]) and profile.quantity != "date"
            is_alike = fit[Fit.SIMILAR] > MUCH_LIKE_A_VALUE and not is_a_day
            if is_sure or is_alike or self._chooser.named_beside(scan, span)[place]:
                return [self._informed(link, span, profile, chance) for link in links]
            return []
        act = self._wishes.order(
            scan, span._replace(role=Role.TOO) if span.role == Role.NOT else span, profile, move
        )
        act = a.scored(act, round(0.98 * chance, 3)) if isinstance(act, a.Inform) else act
        return [Heard(act, span.start, span.stop)] if act else []

    def _is_a_name(self, scan: Scan, span: Tagged, is_asked: bool) -> bool:
        start, stop = whole_name(scan, span.start, span.stop)
        is_likely = could_be_a_name(scan.quote(start, stop), self._features.encoder)
        return is_asked + is_likely + is_introduced(scan, start) >= 2

    def _are_rivals(self, first: list[Heard], second: list[Heard]) -> bool:
        """Whether two readings are each a wish that the table could meet, and mostly with different rows."""
        if len(first) != 1 or len(second) != 1 or Way.UNLISTED in (first[0].way, second[0].way):
            return False
        acts, domain = (first[0].act, second[0].act), self._features.lexicon.domain
        wishes = [Constraint(act.slot, act.value, act.op) for act in acts if isinstance(act, a.Inform)]
        if len(wishes) < 2 or not all(
            self._features.profiles[wish.slot].slot.type == "list" for wish in wishes
        ):
            return all(isinstance(act, a.Inform | a.Prefer) for act in acts)
        fewest = min(len(matching_rows(domain, [wish])) for wish in wishes)
        return len(matching_rows(domain, wishes)) < fewest / 2

    def _informed(self, link: ValueLink, span: Tagged, profile: Profile, chance: float) -> Heard:
        by_role, by_slot, *by_way = self._calibration
        odds = by_role * _log_odds(span.certainty) + by_slot * _log_odds(chance) + by_way[link.way]
        is_hazy = span.role == Role.ABOUT and self._finds and link.op == "="
        confidence = (HAZY if is_hazy else 1) / (1 + math.exp(-odds))
        act = a.Inform(profile.name, link.value, link.op, round(confidence, 3))
        return Heard(act, span.start, span.stop, link.way)

    def _unplaced(self, scan: Scan, span: Tagged) -> list[Heard]:
        """A wish or a question that fits no column is named, unless its words only say what a row is."""
        said = scan.words[span.start : span.stop]
        if _is_empty(scan, span) or span.certainty < 0.6 or span.role == Role.ANY:
            return []
        following = "".join(scan.words[span.stop : span.stop + 1])
        has_unit = (
            following.isalpha() and following not in FUNCTION_WORDS and read_number(said[-1:]) is not None
        )
        start = span.start - (
            not has_unit and span.start > 0 and scan.words[span.start - 1] == "for" and len(said) == 1
        )
        phrase = f" {in_digits(tuple(scan.words[start : span.stop]))}"
        if start < span.start and any(one.label.endswith(phrase) for one in self._features.profiles.values()):
            return []  # "for two" only repeats a name such as "price for 2"
        act = a.Unsearchable(scan.quote(start, span.stop + has_unit), span.role in (Role.ASK, Role.OPTIONS))
        return [Heard(act, span.start, span.stop)]


def _has_nothing_to_pick(scan: Scan, span: Tagged, move: a.AgentAct | None) -> bool:
    """With no list in sight, the 8 in "push it back to 8" is a value."""
    is_a_place = not {"number", "option", "#", "no"}.isdisjoint(scan.words)
    is_cardinal = span.stop - span.start == 1 and scan.words[span.start].isdigit()
    return is_cardinal and not is_a_place and not isinstance(move, a.Results | a.NoMatch | a.Choose)


def _is_empty(scan: Scan, span: Tagged) -> bool:
    """Whether a span has only little words, or only says what a row is."""
    return scan.is_thing(span.start, span.stop) or all(
        word in FUNCTION_WORDS or not word[0].isalnum() for word in scan.words[span.start : span.stop]
    )


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.999)
    return math.log(chance / (1 - chance))


def _unscored(act: a.UserAct) -> a.Inform | a.Prefer:
    assert isinstance(act, a.Inform | a.Prefer)
    return a.scored(act, None)
