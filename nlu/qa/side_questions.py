"""Where the parser's reading of a message meets what the owner has written."""

from collections.abc import Sequence

from ...agent import acts as a
from ...kb.constraints import Constraint
from ...kb.faq import Entry
from ...kb.search import matching_rows
from ...kb.tables.values import spell, words
from ..ontology.lexicon import Lexicon
from ..text.tokens import commonness, split, stem
from .answers import Answers
from .row_names import without_name

# Scores from which the owner has written on the matter, and from which they have had this very question.
_CLOSE, _SAME = 0.7, 1.0
_TELLING = 5.3  # on the Zipf scale; a commoner word is on no subject
_LOST = a.Unsearchable | a.SmallTalk  # all that is heard of a subject that the parser does not know
_COURTESY = a.Hello | a.Thanks | a.Affirm | a.Deny | a.Unsure | a.Repeat | a.Help | a.Alternatives


class SideQuestions:
    def __init__(self, lexicon: Lexicon, answers: Answers) -> None:
        self._lexicon, self._domain, self._answers = lexicon, lexicon.domain, answers
        self._titles = {task.name_column for task in self._domain.tasks}

    def checked(self, acts: list[a.UserAct], text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        """The acts, or a side question if the table has nothing for them and the owner's writings may."""
        move, rest = context[-1] if context else None, [act for act in acts if not isinstance(act, _COURTESY)]
        is_lost = all(isinstance(act, _LOST) for act in rest) and bool(rest or not acts)
        is_asking = "?" in text and all(self._may_be_on_the_side(act, move) for act in rest)
        is_asking |= bool(rest) and all(map(self._is_unmet, rest))
        asks_a_column = bool(rest) and all(isinstance(act, a.Question) for act in rest)
        if a.SmallTalk("complaint") in acts or not (is_lost or is_asking or asks_a_column):
            return acts
        names = (act.about if isinstance(act, a.Question) else self._name(act) for act in rest)
        about = next(filter(None, names), None)
        score, entry = self._answers.closest(without_name(text, about) if about else text)
        if questions := [act for act in rest if isinstance(act, a.Question)]:
            is_wanted = score > _CLOSE and (
                all(_is_left_open(act, move) for act in questions) or self._is_about_more(text, entry)
            )
        elif is_lost and all(act == a.SmallTalk("offtopic") for act in rest if isinstance(act, a.SmallTalk)):
            documents = self._answers.documents
            is_wanted = score > _CLOSE or bool(documents and documents.covers(text))
        else:
            is_wanted = score > _SAME or (score > _CLOSE and self._is_about_more(text, entry))
        return [a.Ask(text.strip(), about)] if is_wanted else acts

    def _may_be_on_the_side(self, act: a.UserAct, move: a.AgentAct | None) -> bool:
        """Beside an offer, so may a row's name and a wish that no row meets."""
        if not isinstance(act, a.Inform):
            return isinstance(act, _LOST | a.Question)
        return isinstance(move, a.Offer | a.Book) and bool(self._name(act) or self._is_unmet(act))

    def _is_unmet(self, act: a.UserAct) -> bool:
        domain = self._domain
        if not isinstance(act, a.Inform) or act.slot not in domain.searchable or act.slot in domain.ordered:
            return False
        return not len(matching_rows(domain, [Constraint(act.slot, act.value, act.op)]))

    def _name(self, act: a.UserAct) -> str | None:
        is_a_name = isinstance(act, a.Inform) and act.slot in self._titles and act.op == "="
        return act.value if is_a_name and isinstance(act, a.Inform) and isinstance(act.value, str) else None

    def _is_about_more(self, text: str, entry: Entry | None) -> bool:
        """Whether it and the entry share a subject that the table lacks, as in "a fee for wifi"."""
        scan = self._lexicon.scan(text)
        known = {place for start, stop, _ in scan.mentions for place in range(start, stop)}
        own = {
            stem(w)
            for n, w in enumerate(scan.words)
            if n not in known and w.isalpha() and commonness(w) < _TELLING
        }
        return bool(entry) and not own.isdisjoint(map(stem, split(entry.question if entry else "")))


def _is_left_open(question: a.Question, move: a.AgentAct | None) -> bool:
    """Whether the row on offer has an empty cell there, or a list that does not mention the thing."""
    if question.about or not isinstance(move, a.Offer | a.Book) or question.slot not in move.values:
        return False
    cell = move.values[question.slot]
    return cell is None or not set(words(question.value or "")) <= set(words(spell(cell)))
