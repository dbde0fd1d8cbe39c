"""Taking a message for the owner. In doubt a text is a message, since one that is lost cannot be mended."""

from collections.abc import Sequence
from functools import partial

from ...agent import acts as a
from ...agent.acts import has
from ...kb.privacy.contacts import phones_in
from ...store import outbox
from ..monitoring import MESSAGES
from .draft import Draft

_FEW_WORDS, _WORDS_OF_A_SEARCH = 2, 8
_ABOUT_THE_TASK = (
    a.Inform | a.DontCare | a.Question | a.Prefer | a.Pick | a.Alternatives | a.Browse | a.Switch
    | a.Restart | a.Options | a.Compare | a.Ambiguous | a.Cancel | a.Recall | a.Skip
)  # fmt: skip


async def answer_on_messages(draft: Draft, asked: str) -> bool:
    """Take the answer to the offer of a message, or the message. False if the user is back at the task."""
    text = draft.message.text or ""
    answer = await draft.plain_answer("message")
    draft.heard = heard = [answer] if answer else await draft.understood(draft.state)
    if text.strip() and not answer and (asked == "request_message" or _is_a_message(text, heard)):
        announced = bool(draft.service.settings.webhook)
        fields = {"conversation": draft.conversation, "turn": draft.number, "text": text}
        draft.steps.append(partial(outbox.add_message, **fields, announced=announced))
        draft.afterwards.append(MESSAGES.inc)
        draft.tell("message_taken")
        draft.carry_on()
    elif has(heard, a.Inform):
        return False
    elif has(heard, a.Deny) or (asked == "request_message" and has(heard, a.Cancel)):
        draft.tell("no_message")
        draft.carry_on()
    elif answer or has(heard, a.Affirm | a.Human):
        draft.ask("request_message")
    return bool(draft.acts)


def _is_a_message(text: str, heard: Sequence[a.UserAct]) -> bool:
    """Whether the user has typed their message at once, and has not answered or gone back to the task."""
    if "@" in text or any(phones_in(text)) or (words := len(text.split())) > _WORDS_OF_A_SEARCH:
        return True
    is_for_the_bot = has(heard, _ABOUT_THE_TASK | a.Human) and not has(heard, a.Unsearchable | a.Ask)
    return words > _FEW_WORDS and not is_for_the_bot
