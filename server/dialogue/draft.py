"""A turn in the making. Nothing in it counts until it has been committed."""

import asyncio
import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from msgspec import Struct, structs

from ...agent import Agent, BookingResult, Reply, State
from ...agent import acts as a
from ...agent.bookings import Booked, StoreView
from ...agent.dialogue_manager import context_of
from ...agent.replies import Decision, History, Notice
from ...nlu.language import English
from ...nlu.nlg.wordbook import WORDS, language_file
from ...nlu.parser.prepared import Prepared
from ...policies.exploring import Exploring
from ...store.conversations import Turn, finish_turn
from ...store.live import Step
from ...store.tables import now
from ..protocol import Message
from ..runs.bot import Bot
from ..runs.buttons import Button
from ..service import Service

Result = TypeVar("Result")
_WORKERS = ThreadPoolExecutor(thread_name_prefix="turns")
_SHORT_MESSAGE = 80  # characters
_FEW_WORDS = 4  # in a text's values; the grammar's time grows fast with more
_VERDICTS = a.Affirm | a.Deny | a.Pick
_STATUSES = {"reference": "done", "unknown_reference": "unknown"}  # of the booking that such a notice is on
_STATUSES |= dict.fromkeys(["booking_cancelled", "cancelled_by_owner", "nothing_to_cancel"], "cancelled")


async def in_step() -> None:
    """Let the other turns under way catch up. A stage run for many in a row finds its code in the cache."""
    await asyncio.sleep(0)


async def off_the_loop(work: Callable[..., Result], *arguments: Any) -> Result:
    """For work that would hold up every other conversation."""
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, work, *arguments)


class SessionState(Struct, omit_defaults=True):
    """The server's share of a conversation's state."""

    pending: str | None = None  # the booking that an action is carrying out
    characters: int = 0  # that the user has sent, which bounds the size of the state
    settled: int = 0  # bookings made or cancelled so far
    slots: dict[str, Any] = {}  # those that actions have set and the domain does not have


@dataclass
class Draft:
    service: Service
    bot: Bot  # fixed for the turn, whatever is reloaded meanwhile
    agent: Agent  # likewise, whatever sells out
    conversation: str
    sender: str | None
    number: int
    message: Message
    state: State
    session: SessionState
    heard: Sequence[a.UserAct] = ()
    is_claimed: bool = False  # the turn is in the database already, without its reply
    lines: list[str] = field(default_factory=list)
    notices: list[Any] = field(default_factory=list)
    acts: Sequence[Any] = ()
    done: bool = False
    buttons: list[Button] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)  # further fields of the reply
    decision: Decision | None = None
    steps: list[Step] = field(default_factory=list)  # committed with the turn
    afterwards: list[Callable[[], object]] = field(default_factory=list)  # run once it is committed
    reply: dict[str, Any] | None = None  # as committed

    def fork(self) -> "Draft":
        """A copy that can be thrown away."""
        changing = ("session", "lines", "notices", "buttons", "extras", "steps", "afterwards")
        return replace(self, **{name: copy.copy(getattr(self, name)) for name in changing})

    def _prepared(self, text: str) -> Prepared | None:
        """None if it is too long to be read on the loop, or the parser is the owner's."""
        language = self.agent.language
        if len(text) > _SHORT_MESSAGE or not isinstance(language, English):
            return None
        return language.prepare(text, context_of(self.state))

    async def understood(self) -> list[a.UserAct]:
        """The message's acts. Its yes, no or pick counts only if its sender had seen the question."""
        understand, said, state = self.agent.understand, self.message.said, self.state
        is_quick = not isinstance(said, str) and self.message.size <= _SHORT_MESSAGE
        if isinstance(said, str) and (prepared := self._prepared(said)):
            await self.service.batcher.tag(prepared)
            spans = (span for tagging in prepared.taggings for span in tagging.spans)
            said, is_quick = prepared, sum(span.stop - span.start for span in spans) <= _FEW_WORDS
        heard = understand(state, said) if is_quick else await off_the_loop(understand, state, said)
        if not (self.is_crossed and a.has(heard, _VERDICTS)):
            return heard
        if {"kind": "crossed"} not in self.notices:
            self.tell("crossed")
        return [act for act in heard if not isinstance(act, _VERDICTS)] or [a.Repeat()]

    @property
    def powers(self) -> StoreView:
        """An owner's system that made a booking must hear of what becomes of it."""
        settings = self.service.settings
        is_told = not settings.book_action or bool(settings.webhook)
        return StoreView((), is_told or bool(settings.cancel_action), is_told or bool(settings.change_action))

    @property
    def is_crossed(self) -> bool:
        """Whether the user sent the message before they had seen the last reply."""
        return self.message.seen not in (None, self.number - 1)

    def hear(self, acts: Sequence[a.UserAct]) -> None:
        self.take(*self.agent.turn(self.state, acts))

    def settle(self, result: BookingResult, task: str | None = None, booked: Booked | None = None) -> None:
        self.take(*self.agent.settle(self.state, result, task, booked, self.powers))

    def take(self, state: State, reply: Reply) -> None:
        """Let the agent speak."""
        self.state, self.acts, self.done, self.decision = state, reply.acts, reply.done, reply.decision
        self.lines.append(reply.text)
        self.notices += reply.notices
        for notice in reply.notices:
            if notice.reference and (status := _STATUSES.get(notice.kind)):
                self.extras["booking"] = {"reference": notice.reference, "status": status}

    def carry_on(self) -> None:
        """Have the agent ask its question again, so that the next yes is to what the user sees."""
        state, reply = self.agent.turn(self.state.unstalled(), [a.Repeat()])
        history = History(booked=state.is_booked, wishes=tuple(state.constraints))
        anew = self.agent.language.say(reply.acts, (), history)  # not "another is"
        self.take(state.unstalled(), structs.replace(reply, text=anew))

    def tell(self, kind: str, **fields: Any) -> None:
        """Say something that the agent does not know of."""
        noun = WORDS["bookings"][self.bot.domain.spec.language.booking]
        self.lines.append(language_file("server")["notices"][kind].format(booking=noun, **fields))
        self.notices.append({"kind": kind, **fields})

    async def commit(self) -> "Draft":
        """Raises Conflict, Unavailable, or the error of a step."""
        await in_step()
        if len(self.lines) > 1:
            self.state = replace(self.state, is_alone=False)
        turn = self._turn()
        if self.is_claimed:
            await self.service.store.commit(
                None, [lambda connection: finish_turn(connection, turn), *self.steps]
            )
        else:
            await self.service.store.commit(turn, self.steps)
        for note in self.afterwards:
            note()
        self.is_claimed, self.reply, self.steps, self.afterwards = True, turn.reply, [], []
        return self

    def _turn(self) -> Turn:
        settings, rewards = self.service.settings, self.bot.run.manifest.simulator
        is_booking = bool(self.acts) and isinstance(self.acts[-1], a.Book)
        is_served = "booking" in self.extras or Notice("message_taken") in self.notices
        asked = self.state.aftersales.asked
        is_over = self.done or self.state.is_booked or is_served
        is_full = self.number >= settings.max_turns and not self.sender
        turn = Turn(
            conversation=self.conversation,
            number=self.number,
            message_id=self.message.key,
            at=now(),
            said=self.message.shown,
            typed=self.message.text is not None,
            heard=self.heard,
            reply=None if self.session.pending else self._reply(settings.explain),
            run=self.bot.id,
            reward=rewards.success_reward if is_booking else rewards.turn_reward,
            override=asked and str(asked.__struct_config__.tag),
            status="limit" if is_full else "closed" if is_over else "open",
            state={"agent": self.state.to_json(), "desk": self.session},
        )
        if decision := self.decision:
            turn.observation, turn.mask = (
                decision.observation.astype("<f4").tobytes(),
                decision.mask.tobytes(),
            )
            turn.action, turn.probability = decision.action, self._probability(decision)
        return turn

    def _probability(self, decision: Decision) -> float:
        if not isinstance(policy := self.agent.policy, Exploring):
            return 1.0
        return float(policy.chances(decision.observation[None], decision.mask[None])[0, decision.action])

    def _reply(self, explained: bool) -> dict[str, Any]:
        offered = self.bot.buttons.after(self.state)
        reply = {
            "turn": self.number,
            "acts": self.acts,
            "text": "\n".join(self.lines),
            "done": self.done,
            "buttons": self.buttons + offered,
            **self.extras,
        }
        if self.notices:
            reply["notices"] = self.notices
        if explained:
            reply["insight"] = self.bot.insight(self.state, self.decision)
        return reply
