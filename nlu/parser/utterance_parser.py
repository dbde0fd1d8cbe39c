"""From text to acts: the tagger marks spans, each is read, and this settles what the whole means."""

import re
from collections.abc import Sequence

from ...agent import acts as a
from ...agent.acts import MAX_ACTS
from ...agent.stages.non_task_acts import listed_rows
from ..models.features import Features, asked_slot
from ..models.labels import PLAIN_ACTS
from ..models.model import Arrays
from ..ontology.lexicon import Scan
from ..ontology.slot_profiles import Profile
from ..text.tokens import FUNCTION_WORDS, commonness, is_familiar, is_noise, stem
from .linking import Way
from .normalisation import Normaliser
from .relevance import is_off_topic, unfamiliar_words
from .rules.choosing import after_choice
from .rules.contact_details import Contacts
from .rules.formulas import Formulas
from .rules.free_text import could_be_a_name
from .rules.idioms import first_or_last, plain_questions, set_phrase
from .rules.ways_out import is_clear_way_out
from .span_acts import USUAL_CALIBRATION, Heard, SpanReader
from .tagger import Tagged, Tagger
from .task_cues import TaskCues
from .unused_words import unused_parts
from .wish_merging import join_wishes

_THRESHOLDS = {"restart": 0.8, "cancel": 0.8, "bye": 0.75, "human": 0.7}  # these cost more when wrong
_ABOUT_THE_SLOT = {"dontcare": a.DontCare, "dontknow": a.DontKnow, "options": a.Options}
# These look like a greeting or a range, unless a time was asked for.
_TIME_OF_DAY = re.compile(
    r"(morning|afternoon|evening|night)s?|(at )?(a )?(quarter|five|ten|twenty( five)?) to \w+( [ap]m)?"
)
_NO_MORE = re.compile(r"that\W?s (all|it)\W*$|nothing (else|more)")  # no answer to any other question
_NO_WISH = re.compile(r"(i )?(don\W?t|do not) (mind|care)\W*$|no preferences?\W*$")
_OPENINGS = ("hello", "restart", "affirm", "deny")
_VERDICTS, _WAYS_OUT = {"affirm", "deny"}, {"cancel", "restart"}


class Parser:
    def __init__(self, features: Features, weights: Arrays, wishes: Normaliser) -> None:
        self._lexicon, self._profiles = features.lexicon, features.profiles
        self._tagger, self._formulas = Tagger(weights, features), Formulas(features.profiles)
        self._contacts = Contacts(features.lexicon.domain)
        self._features, self._relevance = features, weights.get("relevance")
        self.calibration = weights.get("calibration", USUAL_CALIBRATION)
        self._spans = SpanReader(features, wishes, self.calibration)
        self._finds = features.lexicon.domain.task.finds
        self._cues = TaskCues(features) if features.lexicon.domain.is_composite else None

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        move = context[-1] if context else None
        formulas, text = self._formulas.take_out(text)
        contacts, text = self._contacts.take_out(text, asked_slot(move))
        formulas += contacts
        if is_noise(text) or not (scan := self._lexicon.scan(text)).tokens:
            return formulas[:MAX_ACTS]
        if idiom := set_phrase(scan, move, self._profiles):
            return [*idiom, *formulas][:MAX_ACTS]
        spans, chances = self._tagged(scan, move)
        spans = [self._cues.weighed(scan, span, move) for span in spans] if self._cues else spans
        labels = _labels(scan, chances, move)
        found = [heard for span in spans for heard in self._spans.read(scan, span, context)]
        if self._cues and (same := self._cues.same_as_linked(scan, move)):
            return [same]
        asked = self._profiles.get(move.slot) if isinstance(move, a.Request) else None
        if answer := asked and self._whole_answer(scan, asked, labels, found):
            labels, found = set[str](), answer
        if (found or labels & _THRESHOLDS.keys()) and self._is_off_topic(scan, spans, found, move):
            return formulas[:MAX_ACTS]
        is_idle = labels <= {"unsure", "interest"} and all(isinstance(h.act, a.Unsearchable) for h in found)
        if is_idle and (questions := plain_questions(scan, self._profiles)):
            return [*questions, *formulas][:MAX_ACTS]
        turning, found = (
            self._cues.turning(scan, found, not labels & PLAIN_ACTS.keys() - {"hello"})
            if self._cues
            else ([], found)
        )
        acts = [heard.act for heard in join_wishes(scan, found, self._profiles, asked_slot(move))] + formulas
        if any(isinstance(act, a.Inform | a.Prefer) for act in acts) and not (answer or self._finds):
            taken = " ".join(str(act.value) for act in acts if isinstance(act, a.Inform)).casefold()
            acts += [part for part in unused_parts(scan, spans, found) if part.text.casefold() not in taken]
        if not listed_rows(context) and (ends := first_or_last(scan, self._profiles)):
            acts = [
                *(act for act in acts if not isinstance(act, a.Pick | a.Unsearchable) and act not in ends),
                *ends,
            ]
        if isinstance(move, a.Choose) and not labels & {"cancel", "restart", "bye"}:
            labels, acts = after_choice(scan, move, labels, acts, self._profiles)
        labels, acts = self._in_context(labels, acts, move)
        first = [PLAIN_ACTS[name] for name in _OPENINGS if name in labels]
        last = [act for name, act in PLAIN_ACTS.items() if name in labels and name not in _OPENINGS]
        return [*first, *turning, *acts, *last][:MAX_ACTS] or (
            [a.Repeat()] if "interest" in labels or _names_a_row(scan) else []
        )

    def _tagged(self, scan: Scan, move: a.AgentAct | None) -> tuple[list[Tagged], dict[str, float]]:
        """A text that is only a row's name is either that or small talk, as a row may be called Hello."""
        spans, chances = self._tagger.tag(scan, move)
        if not self._is_only_a_name(scan, spans):
            return spans, chances
        plain = self._tagger.tag(scan, move, with_names=False)[1]
        is_small_talk = all(map(is_familiar, filter(str.isalpha, scan.words))) and max(plain.values()) > 0.9
        return ([], plain) if is_small_talk else (spans, dict.fromkeys(chances, 0.0))

    def _is_off_topic(
        self, scan: Scan, spans: Sequence[Tagged], found: Sequence[Heard], move: a.AgentAct | None
    ) -> bool:
        """The surer the finds, the more unfamiliar words it takes to raise a doubt."""
        asked = self._profiles.get(asked_slot(move) or "")
        is_free_text = asked and asked.is_detail and asked.slot.type == "text"
        if self._relevance is None or not self._features.encoder or is_free_text:
            return False
        title = self._lexicon.domain.task.name_column
        if len(found) == 1 and isinstance(found[0].act, a.Inform) and found[0].act.slot == title:
            name = [word for word in scan.words[found[0].start : found[0].stop] if word not in FUNCTION_WORDS]
            if len(name) == 1 and commonness(name[0]) > 4 and len(scan.words) > 3:  # "how is the weather?"
                return is_off_topic(scan.text, self._relevance, self._features.encoder)
        listed = sum(heard.way in (Way.SPELT, Way.SYNONYM, Way.MENDED) for heard in found)
        is_doubtful = unfamiliar_words(scan, spans) > listed + len(found) // 2
        return is_doubtful and is_off_topic(scan.text, self._relevance, self._features.encoder)

    def _is_only_a_name(self, scan: Scan, spans: Sequence[Tagged]) -> bool:
        if len(spans) != 1 or spans[0].slots.argmax() != self._features.name_place:
            return False
        return not any(map(stem, scan.words[: spans[0].start] + scan.words[spans[0].stop :]))

    def _whole_answer(self, scan: Scan, asked: Profile, labels: set[str], found: list[Heard]) -> list[Heard]:
        """The whole text as the answer, where the tagger has made nothing better of it."""
        acts, count = [heard.act for heard in found], len(scan.tokens)
        if not (asked.is_detail and asked.slot.type == "text"):
            is_time_of_day = asked.slot.type == "time" and _TIME_OF_DAY.fullmatch(" ".join(scan.words))
            is_short = not (acts or labels) and count <= 6 and asked.slot.type != "yes/no"
            return self._spans.read_whole(scan, asked) if is_short or is_time_of_day else []
        is_free = asked.topic.name in ("other", "description") and any(
            word[0].isalnum() for word in scan.words
        )
        is_name = asked.topic.name == "guest" and all(
            getattr(act, "slot", None) != asked.name for act in acts
        )
        is_other_business = labels or any(
            isinstance(act, a.Question)
            or (isinstance(act, a.Inform) and act.slot != asked.name and (act.confidence or 0) > 0.9)
            for act in acts
        )
        text = scan.text.strip()
        if is_other_business or not (is_free or (is_name and could_be_a_name(text, self._features.encoder))):
            return []
        return [Heard(a.Inform(asked.name, text.rstrip(".!") if is_name else text, confidence=0.85))]

    def _in_context(
        self, labels: set[str], acts: list[a.UserAct], move: a.AgentAct | None
    ) -> tuple[set[str], list[a.UserAct]]:
        """Make "don't mind", "yes" and "no" answers about the slot at hand, and drop labels that clash."""
        if not (asked := self._profiles.get(asked_slot(move) or "")):
            labels |= {"browse"} if "options" in labels else set()
            labels |= {"deny"} if "dontcare" in labels and isinstance(move, a.ReqMore) and not acts else set()
        elif all(getattr(act, "slot", None) != asked.name for act in acts):
            answer = next(
                (kind(asked.name) for name, kind in _ABOUT_THE_SLOT.items() if name in labels), None
            )
            answer = a.Unsure() if answer and asked.is_detail and isinstance(move, a.Confirm) else answer
            if not answer and isinstance(move, a.Request) and len(verdicts := labels & _VERDICTS) == 1:
                if asked.slot.type == "yes/no":
                    answer = a.Inform(asked.name, "yes" if "affirm" in verdicts else "no", confidence=0.97)
                elif verdicts == {"deny"} and not acts and _is_no_preference(move, asked):
                    answer = a.DontCare(asked.name)
            if answer:
                labels, acts = labels - _VERDICTS - {"unsure"}, [answer, *acts]
        if acts:
            labels -= {"help", "repeat"} | (set() if isinstance(move, a.Offer) else {"unsure"})
        if any(isinstance(act, a.Inform | a.Prefer | a.DontCare) for act in acts):
            labels -= {"cancel", "bye"}  # "cancel the Thai, make it Greek" is a change of mind
        return labels, acts


def _labels(scan: Scan, chances: dict[str, float], move: a.AgentAct | None) -> set[str]:
    labels = {label for label, chance in chances.items() if chance > _THRESHOLDS.get(label, 0.5)}
    if labels & _WAYS_OUT and not is_clear_way_out(scan):
        labels -= _WAYS_OUT
    if isinstance(move, a.ReqMore) and not (labels or move.opening) and _NO_WISH.match(scan.text.lower()):
        return {"deny"}
    takes_a_no = isinstance(move, a.ReqMore | a.Book | a.Confirm)
    if "deny" in labels and not takes_a_no and _NO_MORE.search(scan.text.lower()):
        return labels - {"deny"} | {"unsure" if isinstance(move, a.Offer) else "dontcare"}
    return labels


def _is_no_preference(move: a.Request, asked: Profile) -> bool:
    """Whether a bare no answers the question, as it does "do you have one in mind?", and not its echo."""
    takes_a_no = (asked.slot.ask or asked.topic.ask or "").startswith(("Do ", "Is ", "Any", "Are "))
    return not (move.again or asked.is_detail) and (takes_a_no or not (move.echo or move.heard))


def _names_a_row(scan: Scan) -> bool:
    """As "I want to see a film" does, which is understood though it asks for nothing in particular."""
    return any(scan.is_thing(start, stop) for start, stop, _ in scan.mentions)
