"""Taking the side questions out of a message, so that the parser reads only the rest and no slot changes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...agent import acts as a
from ...agent.acts import MAX_ACTS
from ...agent.stages.questions import MAX_QUESTIONS
from ...kb.tables.values import spell, words
from ..models.model import Arrays
from ..ontology.lexicon import Scan
from ..parser.pipeline import NLUPipeline
from ..parser.rules.clauses import asks_about_cancelling, clauses, is_question, is_request
from .answers import Answers
from .detection import Detector, only_asks_for_a_column, own_subject_words, subject_words
from .row_names import listed_row, named_row, without_name

_QUESTION_ODDS, _STATEMENT_ODDS = -2.0, -1.0  # from which the words alone make a clause worth encoding
_NEUTRAL, _FAR, _PER_SCORE = 0.55, 0.4, 10.0  # how the score of the owner's closest text moves the log odds
_CLOSE, _SAME = 0.7, 1.0  # scores from which the owner has written on the matter, or had this very question
_MOST_ENCODED = 5  # clauses
_NOTHING = a.Unsearchable | a.Repeat | a.Unsure
_COURTESY = _NOTHING | a.Affirm | a.Deny | a.Thanks | a.Help
_AN_OFFER = (a.Offer({}, 1, ""),)


class _Side(NamedTuple):
    """A clause on the side. Either the table answers it, through `columns`, or the owner's writings may."""

    scan: Scan
    about: str | None
    is_close: bool
    columns: Sequence[a.UserAct] = ()


class SideQuestions:
    def __init__(self, reader: NLUPipeline, answers: Answers, weights: Arrays) -> None:
        self._reader, self._answers, self._lexicon = reader, answers, reader.features.lexicon
        self._detector = Detector(weights, answers.matcher.pooling)

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        move, scans = context[-1] if context else None, self._scans(text)
        likely = [place for place, scan in enumerate(scans) if self._is_likely(scan, move)][:_MOST_ENCODED]
        sides = {place: side for place in likely if (side := self._judged(scans[place], move))}
        if not any(is_question(side.scan.text) and not is_request(side.scan.text) for side in sides.values()):
            # "Cancel my booking" and "could you cancel it?" are orders, however like an entry they are.
            acts = self._reader.parse(text, context)
            if not (sides := {place: side for place, side in sides.items() if side.is_close}):
                return self._as_a_last_resort(text, acts, move)
            if a.Affirm() in acts or not all(isinstance(act, _COURTESY) for act in acts):
                return acts
        rest = " ".join(scan.text for place, scan in enumerate(scans) if place not in sides)
        acts = self._reader.parse(rest, context) if rest else []
        # The no in "no, but is there a lift?" turns nothing down, and a yes with a question books nothing.
        if not isinstance(move, a.Confirm) and all(isinstance(act, _COURTESY) for act in acts):
            acts = []
        return [*acts, *_questions(list(sides.values()))][-MAX_ACTS:]

    def _scans(self, text: str) -> list[Scan]:
        """The clauses. A question with no subject, such as "is that allowed?", stays with the one before."""
        scans: list[Scan] = []
        for scan in map(self._lexicon.scan, clauses(text)):
            refers_back = scans and is_question(scan.text) and not subject_words(scan)
            if refers_back and not is_question(scans[-1].text) and subject_words(scans[-1]):
                scan = self._lexicon.scan(f"{scans.pop().text} {scan.text}")
            scans += [scan] * bool(scan.tokens)
        return scans

    def _is_likely(self, scan: Scan, move: a.AgentAct | None) -> bool:
        """Without the encoder, so that most turns never wait for it."""
        if not is_question(scan.text):
            asked = self._lexicon.profiles.get(move.slot) if isinstance(move, a.Request) else None
            is_free_text = asked and asked.is_detail and asked.slot.type == "text"
            return not is_free_text and self._detector.rough(scan) > _STATEMENT_ODDS
        if asks_about_cancelling(" ".join(scan.words)) or (
            self._answers.documents and own_subject_words(scan)
        ):
            return True  # documents may be on anything, and have no questions to learn from
        return self._detector.rough(self._unnamed(scan, move)[0]) > _QUESTION_ODDS

    def _judged(self, said: Scan, move: a.AgentAct | None) -> _Side | None:
        scan, about = self._unnamed(said, move)
        score, entry = self._answers.closest(scan.text)
        odds = self._detector.fine(scan) + _PER_SCORE * (max(score, _FAR) - _NEUTRAL)
        documents, is_specific = self._answers.documents, len(own_subject_words(scan)) > 1
        is_side = (
            (odds > 0 and (score > _SAME or subject_words(scan)))
            or asks_about_cancelling(" ".join(scan.words))
            or (documents and is_specific and is_question(scan.text) and documents.covers(scan.text))
        )
        if not is_side or self._reader.intent(said.text):
            return None
        side = _Side(said, about, score > _CLOSE)
        if only_asks_for_a_column(scan):
            return self._after_the_table(side, scan, move)
        if entry and score > _SAME:  # an entry may only ask for a column, and the user in other words
            own = self._lexicon.scan(without_name(entry.question, entry.about))
            return (only_asks_for_a_column(own) and self._after_the_table(side, own, move)) or side
        return side

    def _after_the_table(self, side: _Side, scan: Scan, move: a.AgentAct | None) -> _Side | None:
        """A column answers first, unless the row on offer has nothing in it. None leaves it to the parser."""
        acts = self._reader.parse(scan.text, _AN_OFFER)
        if columns := list(self._as_questions(acts)) if is_question(scan.text) else []:
            if side.is_close and not side.about and all(_is_left_open(act, move) for act in columns):
                return side
            return None if side.about else side._replace(columns=columns)
        is_about_the_row = side.is_close and (side.about or isinstance(move, a.Offer | a.Book))
        return side if is_about_the_row or all(isinstance(act, _NOTHING) for act in acts) else None

    def _as_questions(self, acts: Sequence[a.UserAct]) -> Iterator[a.Question]:
        """What the parser heard about columns. "Is there parking?" asks, though it may sound like a wish."""
        for act in acts:
            if isinstance(act, a.Question | a.Inform) and act.slot not in self._lexicon.domain.details:
                kind = self._lexicon.profiles[act.slot].slot.type
                if isinstance(act, a.Question):
                    yield act
                elif kind in ("yes/no", "list") and isinstance(act.value, str):
                    yield a.Question(act.slot, act.value if kind == "list" else None)

    def _unnamed(self, scan: Scan, move: a.AgentAct | None) -> tuple[Scan, str | None]:
        """The clause with "it" for the row that it names or points at, and that row's name."""
        lexicon = self._lexicon
        if not (
            found := named_row(scan, lexicon, self._detector.everyday) or listed_row(scan, lexicon, move)
        ):
            return scan, None
        name, start, stop = found
        start -= start > 0 and scan.words[start - 1] == "the"
        return lexicon.scan(
            f"{scan.text[: scan.tokens[start].start]}it{scan.text[scan.tokens[stop - 1].end :]}"
        ), name

    def _as_a_last_resort(self, text: str, acts: list[a.UserAct], move: a.AgentAct | None) -> list[a.UserAct]:
        """What the parser has no use for may be worth looking up, as "wifi password" is."""
        if not all(isinstance(act, _NOTHING) for act in acts):
            return acts
        scan, about = self._unnamed(self._lexicon.scan(text), move)
        if not subject_words(scan):
            return acts
        score, is_asked = self._answers.closest(scan.text)[0], is_question(text) and not is_request(text)
        if is_asked and self._answers.documents:
            is_wanted = score > _NEUTRAL or all(act.asked for act in acts if isinstance(act, a.Unsearchable))
        else:
            is_wanted = score > _SAME or (is_asked and self._detector.fine(scan) > 0)
        return [a.Ask(text.strip(), about)] if is_wanted else acts


def _questions(sides: Sequence[_Side]) -> Iterator[a.UserAct]:
    """One for each question with a subject of its own. Other clauses explain the next, or the last."""
    groups: list[list[_Side]] = [[]]
    for side in sides:
        yield from side.columns
        if not side.columns:
            groups[-1].append(side)
            groups += [[]] * bool(is_question(side.scan.text) and subject_words(side.scan))
    groups[-2:] = [[side for group in groups[-2:] for side in group]]
    for group in filter(None, groups[:MAX_QUESTIONS]):
        about = next((side.about for side in group if side.about), None)
        yield a.Ask(" ".join(side.scan.text for side in group)[: a.MAX_VALUE_LENGTH], about)


def _is_left_open(question: a.Question, move: a.AgentAct | None) -> bool:
    """Whether the row on offer has an empty cell there, or a list that does not mention the thing."""
    if not isinstance(move, a.Offer | a.Book) or question.slot not in move.values:
        return False
    cell = move.values[question.slot]
    return cell is None or not set(words(question.value or "")) <= set(words(spell(cell)))
