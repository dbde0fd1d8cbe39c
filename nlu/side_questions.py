"""Taking the side questions out of a message, so that the parser reads only the rest and no slot changes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..agent import acts as a
from ..agent.questions import MAX_QUESTIONS
from ..agent.records import MAX_ACTS
from ..kb.values import spell, words
from .answers import Answers
from .clauses import asks_about_cancelling, clauses, is_question, is_request
from .detection import Detector, has_own_subject, only_asks_for_a_column, subject_words
from .lexicon import Scan
from .model import Arrays
from .reader import Reader
from .row_names import named_row, without_name

_QUESTION_ODDS, _STATEMENT_ODDS = -2.0, -1.0  # from which the words alone make a clause worth encoding
_NEUTRAL, _PER_SCORE = 0.55, 10.0  # how the score of the owner's closest text moves the log odds
_CLOSE, _SAME = 0.7, 1.0  # scores from which the owner has written on the matter, or had this very question
_MOST_ENCODED = 5  # clauses
_COURTESY = a.Affirm | a.Deny | a.Thanks | a.Unsure | a.Repeat | a.Help | a.Unsearchable
_AN_OFFER = (a.Offer({}, 1, ""),)


class _Side(NamedTuple):
    """A clause on the side. Either the table answers it, through `columns`, or the owner's writings may."""

    about: str | None
    is_close: bool
    columns: Sequence[a.UserAct] = ()


class SideQuestions:
    def __init__(self, reader: Reader, answers: Answers, weights: Arrays) -> None:
        self._reader, self._answers = reader, answers
        self._lexicon, self._pooling = reader.features.lexicon, answers.matcher.pooling
        self._detector = Detector(weights, self._pooling)

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        move, scans = context[-1] if context else None, self._scans(text)
        likely = [place for place, scan in enumerate(scans) if self._is_likely(scan, move)][:_MOST_ENCODED]
        sides = {place: side for place in likely if (side := self._judged(scans[place], move))}
        if not any(is_question(scans[n].text) and not is_request(scans[n].text) for n in sides):
            # "Cancel my booking" and "could you cancel it?" are orders, however like an entry they are.
            acts = self._reader.parse(text, context)
            sides = {place: side for place, side in sides.items() if side.is_close}
            if not sides:
                return self._as_a_last_resort(text, acts)
            if a.Affirm() in acts or not all(isinstance(act, _COURTESY) for act in acts):
                return acts
        rest = " ".join(s.text for n, s in enumerate(scans) if n not in sides)
        acts = self._reader.parse(rest, context) if rest else []
        # The no in "no, but is there a lift?" turns nothing down, and a yes with a question books nothing.
        if not isinstance(move, a.Confirm) and all(isinstance(act, _COURTESY) for act in acts):
            acts = []
        asked = list(self._questions([(scans[place], sides[place]) for place in sorted(sides)]))
        return [*acts, *asked][-MAX_ACTS:]

    def _scans(self, text: str) -> list[Scan]:
        """The clauses. A question with no subject, such as "is that allowed?", stays with the one before."""
        scans: list[Scan] = []
        for scan in map(self._lexicon.scan, clauses(text)):
            if (
                scans
                and is_question(scan.text)
                and not subject_words(scan)
                and not is_question(scans[-1].text)
                and subject_words(scans[-1])
            ):
                scan = self._lexicon.scan(f"{scans.pop().text} {scan.text}")
            scans.append(scan)
        return scans

    def _is_likely(self, scan: Scan, move: a.AgentAct | None) -> bool:
        if not scan.tokens:
            return False
        if is_question(scan.text):
            if asks_about_cancelling(scan.text) or (self._answers.documents and has_own_subject(scan)):
                return True  # documents may be on anything, and have no questions to learn from
            return self._detector.rough(self._unnamed(scan)[0]) > _QUESTION_ODDS
        asked = self._lexicon.profiles.get(move.slot) if isinstance(move, a.Request) else None
        return (
            not (asked and asked.is_detail and asked.slot.type == "text")
            and self._detector.rough(scan) > _STATEMENT_ODDS
        )

    def _judged(self, said: Scan, move: a.AgentAct | None) -> _Side | None:
        scan, about = self._unnamed(said)
        score, entry = self._answers.closest(scan.text)
        odds = self._detector.fine(scan) + _PER_SCORE * (max(score, 0.4) - _NEUTRAL)
        is_side = odds > 0 and (score > _SAME or subject_words(scan))
        if not (is_side or asks_about_cancelling(scan.text)) or self._reader.intent(said.text):
            return None
        side = _Side(about, score > _CLOSE)
        if only_asks_for_a_column(scan):
            acts = self._reader.parse(scan.text, _AN_OFFER)
            columns = self._as_questions(acts) if is_question(scan.text) else []
            if not columns:
                is_a_wish = any(not isinstance(act, a.Unsearchable) for act in acts)
                return (
                    None if is_a_wish and not (side.is_close and isinstance(move, a.Offer | a.Book)) else side
                )
        elif (
            entry
            and score > _SAME
            and only_asks_for_a_column(own := self._lexicon.scan(without_name(entry.question, entry.about)))
        ):
            columns = self._as_questions(self._reader.parse(own.text, _AN_OFFER))
        else:
            return side
        if not columns or (side.is_close and all(_is_left_open(act, move) for act in columns)):
            return side
        return None if about else side._replace(columns=columns)

    def _as_questions(self, acts: Sequence[a.UserAct]) -> list[a.Question]:
        """What the parser heard about columns. "Is there parking?" asks, though it may sound like a wish."""
        found = []
        for act in acts:
            profile = self._lexicon.profiles.get(getattr(act, "slot", ""))
            if not profile or profile.is_detail:
                continue
            if isinstance(act, a.Question):
                found.append(act)
            elif (
                isinstance(act, a.Inform)
                and profile.slot.type in ("yes/no", "list")
                and isinstance(act.value, str)
            ):
                found.append(a.Question(act.slot, act.value if profile.slot.type == "list" else None))
        return found

    def _unnamed(self, scan: Scan) -> tuple[Scan, str | None]:
        """The clause with "it" for the row that it names, and that name."""
        if not (found := named_row(scan, self._lexicon, self._detector.everyday)):
            return scan, None
        name, start, stop = found
        start -= start > 0 and scan.words[start - 1] == "the"
        text = f"{scan.text[: scan.tokens[start].start]}it{scan.text[scan.tokens[stop - 1].end :]}"
        return self._lexicon.scan(text), name

    def _questions(self, found: Sequence[tuple[Scan, _Side]]) -> Iterator[a.UserAct]:
        """One for each question with a subject of its own. Other clauses explain the next, or the last."""
        groups: list[list[tuple[Scan, _Side]]] = [[]]
        for scan, side in found:
            yield from side.columns
            groups[-1] += [] if side.columns else [(scan, side)]
            if groups[-1] and is_question(scan.text) and subject_words(scan):
                groups.append([])
        if len(groups) > 1:
            groups[-2:] = [groups[-2] + groups[-1]]
        for group in filter(None, groups[:MAX_QUESTIONS]):
            about = next((side.about for _, side in group if side.about), None)
            yield a.Ask(" ".join(scan.text for scan, _ in group)[: a.MAX_VALUE_LENGTH], about)

    def _as_a_last_resort(self, text: str, acts: list[a.UserAct]) -> list[a.UserAct]:
        """A question that the parser has no use for is worth looking up, as is "wifi password"."""
        if not all(isinstance(act, a.Unsearchable | a.Repeat | a.Unsure) for act in acts):
            return acts
        scan, about = self._unnamed(self._lexicon.scan(text))
        if not subject_words(scan):
            return acts
        is_asked, score = is_question(text) and not is_request(text), self._answers.closest(scan.text)[0]
        if is_asked and self._answers.documents:
            is_wanted = (
                all(not isinstance(act, a.Unsearchable) or act.asked for act in acts) or score > _NEUTRAL
            )
        else:
            is_wanted = score > _SAME or (is_asked and self._detector.fine(scan) > 0)
        return [a.Ask(text.strip(), about)] if is_wanted else acts


def _is_left_open(question: a.Question, move: a.AgentAct | None) -> bool:
    """Whether the row on offer has an empty cell there, or a list that does not mention the thing."""
    if not isinstance(move, a.Offer | a.Book) or question.slot not in move.values:
        return False
    cell = move.values[question.slot]
    return cell is None or not set(words(question.value or "")) <= set(words(spell(cell)))
