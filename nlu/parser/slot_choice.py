"""Which slot a span is about: the tagger's chances, overruled where the table or the grammar settles it."""

import re

import numpy as np
from numpy.typing import NDArray

from ..models.features import Features, Fit, Floats
from ..models.labels import OPS, Role
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import topics
from ..text.tokens import commonness, is_familiar
from .quantity_slots import QuantitySlots
from .span_decoding import LIKE_A_VALUE
from .tagger import Tagged

Slots = NDArray[np.bool_]  # one for each slot, and a last for none
MUCH_LIKE_A_VALUE = 0.45
_RARE = 4.2  # on the Zipf scale; some name has any word that is commoner
_PRAISE = {"good", "better", "best", "great", "decent"}
_ABOUT_THE_OFFER = re.compile(
    r"\b(does|do|has|have|is) (it|they|this one|that one)( have| got| come with)( an?| any)?$"
)
_EARLIER_CHOICES = re.compile(r"\b(from|to) (?:(?!from |to )\w+ ){1,3}(?:, )?or(?: maybe)?$")
_CALLED = re.compile(r"(called|named|titled|name of)( the)?$")


class SlotChooser:
    def __init__(self, features: Features) -> None:
        profiles = list(features.profiles.values())
        self._profiles, self._name_place = profiles, features.name_place
        self._prepositions = np.array([*(profile.topic.preposition for profile in profiles), ""])
        self._is_text = np.array(
            [*(p.is_searchable and p.slot.type in ("text", "list") for p in profiles), False]
        )
        self._quantities = QuantitySlots(profiles)
        self._is_place = (
            np.array([*(p.topic.name in ("place", "city") for p in profiles), False]) & self._is_text
        )
        self._varies = np.array([*(not profile.is_constant for profile in profiles), True])

    def chances(self, scan: Scan, span: Tagged) -> Floats:
        if (chances := self._quantities.chances(scan, span)) is not None:
            return chances
        chances = self._weighed(scan, span)
        best = int(chances.argmax())
        instead = self._not_a_name(scan, span) if best == self._name_place else self._sibling(scan, best)
        return chances if instead is None else np.float32(0.97) * (np.arange(len(chances)) == instead)

    def _sibling(self, scan: Scan, best: int) -> int | None:
        """Of "price single" and "price double", the one whose own word is said, if the choice's is not."""
        if best == len(self._profiles) or not (chosen := self._profiles[best]).shares_topic:
            return None
        said, own = set(scan.words), set(chosen.name_words)
        named = [
            place
            for place, other in enumerate(self._profiles)
            for theirs in [set(other.name_words)]
            if other.topic is chosen.topic
            and own & theirs
            and said & theirs - own
            and not said & own - theirs
        ]
        return named[0] if len(named) == 1 else None

    def _weighed(self, scan: Scan, span: Tagged) -> Floats:
        best, values = span.slots.argmax(), span.fits[:, Fit.VALUE] + span.fits[:, Fit.SYNONYM]
        is_borne_out = (values[best] or span.fits[best, Fit.ASKED]) and np.count_nonzero(values) <= 1
        if span.slots[best] > 0.98 and is_borne_out and span.role != Role.PREFER and self._varies[best]:
            return span.slots
        # A column with one value in every row can be asked about, but tells no rows apart.
        is_possible = self._varies | (span.role == Role.ASK)
        chances, has_value = span.slots * is_possible, values > 0
        led = self._led_by_a_preposition(scan, span, has_value)
        if (settled := led if led.any() else _answered(scan, span, has_value)).sum() == 1:
            return np.where(settled, np.maximum(chances, 0.9), 0)
        if span.role == Role.PREFER and (pair := self._sharing_a_noun(scan, span)):
            chances[pair] = np.maximum(chances[pair], 0.3)
            if not _PRAISE.isdisjoint(scan.words[span.start : span.stop]):  # good mileage is plenty of it
                chances[[place for place in pair if self._profiles[place].topic.bare == "<="]] = 0
        if span.role in OPS and (holder := self._holder_of_a_stray(scan, span, has_value)) is not None:
            return np.float32(0.8) * (np.arange(len(values)) == holder)
        if chances.argmax() < len(chances) - 1 or span.role not in (*OPS, Role.ASK):
            return chances
        fitting = (self._could_hold(scan, span, has_value) & is_possible) * (chances + 1e-9)
        return np.float32(0.7) * (fitting == fitting.max()) if fitting.any() else chances

    def named_beside(self, scan: Scan, span: Tagged) -> Slots:
        """The text columns that the words next to a span name, as in "Martian food" and "called Zorg"."""
        named = span.fits[:, Fit.AFTER : Fit.BEFORE - 1].sum(1) > 0
        named[self._name_place] |= bool(_CALLED.search(" ".join(scan.words[: span.start])))
        return named & self._is_text

    def _not_a_name(self, scan: Scan, span: Tagged) -> int | None:
        """The slot for words that some name merely has, as in "does it have airbags?" and "in Leeds"."""
        before, fits = " ".join(scan.words[: span.start]), span.fits
        if fits[self._name_place, [Fit.VALUE, Fit.IS_WHOLE_NAME, Fit.ASKED]].any():
            return None
        is_a_colour = scan.quote(span.start, span.stop) in topics()["colour"].samples and span.role == Role.IS
        if _ABOUT_THE_OFFER.search(before) or (is_a_colour and not self.named_beside(scan, span).any()):
            holders = np.flatnonzero(fits[:, Fit.VALUE] + fits[:, Fit.SYNONYM] + fits[:, Fit.PART])
            return next((place for place in holders.tolist() if place != self._name_place), len(fits) - 1)
        is_a_place = span.role == Role.IS and scan.words[span.start - 1 : span.start] == ["in"]
        return int(self._is_place.argmax()) if is_a_place and self._is_place.sum() == 1 else None

    def _holder_of_a_stray(self, scan: Scan, span: Tagged, has_value: Slots) -> int | None:
        """The column that has the words, if the tagger's choice lacks them and nothing points to that."""
        best, fits, said = span.slots.argmax(), span.fits, scan.words[span.start : span.stop]
        holds = has_value | ((fits[:, Fit.PART] > 0) & (min(map(commonness, said)) < _RARE))
        is_pointed_to = fits[best, Fit.ASKED] or self.named_beside(scan, span)[best]
        is_led = self._prepositions[best] in scan.words[span.start - 1 : span.start]
        if not self._is_text[best] or holds[best] or fits[best, [Fit.PART, Fit.HOLDS_A_VALUE]].any():
            return None
        if is_pointed_to or is_led or not holds.any():
            return None
        return int(((span.slots + has_value + 1e-6) * holds).argmax())

    def _led_by_a_preposition(self, scan: Scan, span: Tagged, has_value: Slots) -> Slots:
        """Among several columns with the value. "Oslo to Rome" has an unsaid "from"."""
        lead = " ".join(scan.words[: span.start])
        listed = _EARLIER_CHOICES.search(lead)  # "to Oslo or Rome"
        before = listed[1] if listed else lead.rpartition(" ")[2] or "-"
        if scan.words[span.stop : span.stop + 1] == ["to"] and before != "to":
            before = "from"
        return has_value & (self._prepositions == before) & (has_value.sum() > 1)

    def _sharing_a_noun(self, scan: Scan, span: Tagged) -> list[int]:
        """Two columns that one noun can mean, as "mileage" means both distance and economy."""
        named = np.flatnonzero(span.fits[:, Fit.INSIDE : Fit.HAS_ADJECTIVE].any(1)).tolist()
        topics = [self._profiles[place].topic for place in named]
        if len(topics) != 2 or topics[0] is topics[1]:
            return []
        is_shared = set(scan.words[span.start : span.stop]).intersection(*(topic.nouns for topic in topics))
        return named if is_shared else []

    def _could_hold(self, scan: Scan, span: Tagged, has_value: Slots) -> Slots:
        """The slots that speak against telling the user that the span fits none."""
        said, fits = scan.words[span.start : span.stop], span.fits
        is_part = fits[:, Fit.PART] > 0
        is_part[self._name_place] &= len(said) > 1 or commonness(said[0]) < _RARE
        describes_a_row = scan.is_thing(span.stop, span.stop + 1) and not is_familiar(said[-1])
        is_alike = fits[:, Fit.SIMILAR] > (MUCH_LIKE_A_VALUE if describes_a_row else LIKE_A_VALUE)
        has_words = (has_value | is_part | is_alike | self.named_beside(scan, span)) & said[0].isalpha()
        has_words |= (fits[:, Fit.INSIDE] > 0) & (span.role == Role.ASK)  # "the engine size"
        is_in_range = fits[:, Fit.IN_RANGE] > fits[:, Fit.OTHER_UNIT]
        return has_words | (is_in_range & (fits[:, Fit.UNIT] + span.slots > 0.1))


def _answered(scan: Scan, span: Tagged, has_value: Slots) -> Slots:
    """The slot that the agent asked for, if the span can answer that and nothing points elsewhere."""
    fits, before = span.fits, scan.words[span.start - 1] if span.start else ""
    is_asked = fits[:, Fit.ASKED] > 0
    points_elsewhere = fits[~is_asked, Fit.AFTER : Fit.ELSEWHERE].any() or fits[~is_asked, Fit.UNIT].any()
    is_bare = len(scan.words) <= 3 and before in ("", "after", "before")
    is_amount = (fits[:, Fit.READABLE] > fits[:, Fit.OTHER_UNIT]) & is_bare
    is_left_open = (fits[:, Fit.IS_WHOLE_NAME] > 0) & (span.role == Role.ANY)
    is_plausible = (has_value | is_amount | is_left_open) & (span.slots > 0.02)
    return is_asked & (is_plausible | (is_amount & bool(before))) & (not points_elsewhere)


def are_equals(span: Tagged, first: int, second: int) -> bool:
    """Whether both slots have just this value or this name, and nothing else speaks for the first."""
    one, other = span.fits[first], span.fits[second]
    has_cue = one[Fit.ASKED] or (one[Fit.AFTER : Fit.ELSEWHERE] > other[Fit.AFTER : Fit.ELSEWHERE]).any()
    is_shared = (one[Fit.VALUE] and other[Fit.VALUE] and other[Fit.COMMON] > 0.4) or span.role not in OPS
    return bool(is_shared and not has_cue)
