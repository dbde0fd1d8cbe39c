"""Reading the answer to a question that interrupts the task. In doubt a text is a message for the owner."""

from collections.abc import Callable, Sequence

from ..agent import acts as a
from ..agent.acts import has
from ..kb.privacy.contacts import phones_in
from .consent.guard import Guard

_FEW_WORDS, _WORDS_OF_A_SEARCH = 2, 8
_FOR_THE_BOT = (
    a.Inform | a.DontCare | a.Question | a.Prefer | a.Pick | a.Alternatives | a.Browse | a.Switch
    | a.Restart | a.Options | a.Compare | a.Ambiguous | a.Cancel | a.Recall | a.Skip | a.Human | a.Reference
)  # fmt: skip


def answer_to(
    question: a.ConfirmCancel | a.OfferMessage | a.RequestMessage,
    text: str,
    parse: Callable[[], Sequence[a.UserAct]],
    guard: Guard | None,
    is_alone: bool,
) -> Sequence[a.UserAct]:
    """Without a guard, the owner's parser answers for its own yes."""
    is_cancelling = isinstance(question, a.ConfirmCancel)
    about: a.Row | None = {"name": question.title, "detail": question.reference} if is_cancelling else None
    if guard and (answer := guard.answer(text, "cancel" if is_cancelling else "message", is_alone, about)):
        return [answer]
    acts = parse()
    verdicts = [act for act in acts if not isinstance(act, a.Thanks | a.Bye | a.Cancel)]
    if not guard and verdicts in ([a.Affirm()], [a.Deny()]):
        return acts
    if is_cancelling:
        return [a.Unsure() if act == a.Affirm() else act for act in acts]
    is_awaited = isinstance(question, a.RequestMessage)
    return [a.Message(text)] if text.strip() and (is_awaited or _is_a_message(text, acts)) else acts


def _is_a_message(text: str, heard: Sequence[a.UserAct]) -> bool:
    """Whether the user has typed their message at once, and has not answered or gone back to the task."""
    if "@" in text or any(phones_in(text)) or (words := len(text.split())) > _WORDS_OF_A_SEARCH:
        return True
    return words > _FEW_WORDS and not (has(heard, _FOR_THE_BOT) and not has(heard, a.Unsearchable | a.Ask))
