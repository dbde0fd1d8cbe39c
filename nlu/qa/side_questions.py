"""Where the parser's reading of a question meets what the owner has written."""

from collections.abc import Sequence

from ...agent import acts as a
from ...kb.tables.values import spell, words
from .answers import Answers
from .row_names import without_name

# Scores from which the owner has written on the matter, and from which they have had this very question.
_CLOSE, _SAME = 0.7, 1.0
_NOTHING = a.Unsearchable | a.Repeat | a.Unsure | a.Help | a.SmallTalk | a.Hello
_ABOUT_THE_TABLE = a.Question | a.Options


def with_writings(
    acts: list[a.UserAct], text: str, context: Sequence[a.AgentAct], answers: Answers
) -> list[a.UserAct]:
    """The acts, or a side question if the table has nothing for them and the owner's writings may."""
    move = context[-1] if context else None
    is_idle = all(isinstance(act, _NOTHING) for act in acts) and acts not in (
        [a.Hello()],
        [a.SmallTalk("complaint")],
    )
    questions = [act for act in acts if isinstance(act, a.Question)]
    if not (is_idle or (acts and all(isinstance(act, _ABOUT_THE_TABLE) for act in acts))):
        return acts
    about = next((act.about for act in questions if act.about), None)
    score, _ = answers.closest(without_name(text, about) if about else text)
    is_open = bool(questions) and all(_is_left_open(act, move) for act in questions)
    is_lost = (
        is_idle
        and not a.has(acts, a.Repeat | a.Unsure | a.Help)
        and all(act == a.SmallTalk("offtopic") for act in acts if isinstance(act, a.SmallTalk))
    )
    is_wanted = score > (_CLOSE if is_open or is_lost else _SAME) or (
        is_lost and answers.documents and answers.documents.covers(text)
    )
    return (
        [a.Ask(text.strip(), about)]
        if is_wanted and (is_idle or is_open or not isinstance(move, a.Offer | a.Book))
        else acts
    )


def _is_left_open(question: a.Question, move: a.AgentAct | None) -> bool:
    """Whether the row on offer has an empty cell there, or a list that does not mention the thing."""
    if question.about or not isinstance(move, a.Offer | a.Book) or question.slot not in move.values:
        return False
    cell = move.values[question.slot]
    return cell is None or not set(words(question.value or "")) <= set(words(spell(cell)))
