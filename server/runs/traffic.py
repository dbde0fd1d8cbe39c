"""The runs in service, and which of them answers a conversation."""

import copy
import gc
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...kb.errors import InputError, NothingToBook
from ...policies.exploring import Exploring
from ...training import Run, load
from ..monitoring import log
from ..settings import Settings
from .bot import Bot
from .reloading import Watch, check_successor

_MANY_ROWS = 50_000


class Served:
    """A run's folder, and the bot that was last loaded from it. The main run has no `share`."""

    def __init__(self, folder: Path, share: float | None, explore: bool) -> None:
        self.share, self._explore, self.watch = share, explore, Watch(folder)
        self.bot = self._bot(load(folder))

    def successor(self) -> Bot:
        """The folder as it is now. Raises InputError if it looks like a mistake."""
        if len(self.bot.domain.rows) > _MANY_ROWS:
            _free_replaced_runs()
        try:
            run = load(self.watch.folder)
        except NothingToBook as reason:
            log("no row can be booked", logging.WARNING, cause=str(reason))
            return self.bot.emptied()
        check_successor(self.bot.domain, run.domain)
        return self._bot(run)

    def _bot(self, run: Run) -> Bot:
        bot = Bot(run)
        if self._explore:
            bot.agent = copy.copy(bot.agent)
            bot.agent.policy = Exploring(run.policy)
        return bot


class Traffic:
    def __init__(self, folder: Path, settings: Settings, beside: Sequence[Path]) -> None:
        """The runs `beside` get no share: a study hands them their conversations."""
        self.main = Served(folder, None, settings.explore)
        self.split = [Served(Path(run), share, settings.explore) for run, share in settings.split]
        self.withdrawn = set[str]()  # the ids of runs that the owner has rolled back
        for place, other in enumerate(self.split, 1):
            _check_partner(other, [self.main, *self.split][:place])
        self._beside = [Served(run, None, settings.explore) for run in beside]

    def __iter__(self) -> Iterator[Served]:
        return iter((self.main, *self.split, *self._beside))

    def choose(self, conversation: str) -> Served:
        """A conversation's id is a hash, so every process makes the same fair draw from it."""
        draw = int(conversation[:8], 16) / 16**8
        for served in self.split:
            draw -= served.share or 0
            if draw < 0:
                return self.main if served.bot.id in self.withdrawn else served
        return self.main


def _free_replaced_runs() -> None:
    """A run refers to itself, and the collector, which a server seldom lets run, skips what is frozen."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _check_partner(new: Served, earlier: list[Served]) -> None:
    """Runs share the bookings, and a conversation moves to the main run when its own is rolled back."""
    ours, theirs = earlier[0].bot.domain, new.bot.domain
    if twin := next((other for other in earlier if other.bot.id == new.bot.id), None):
        raise InputError(f"{new.watch.folder} is the same run as {twin.watch.folder}; give each run once")
    tasks = [[(task.name, task.key, task.stock) for task in one.spec.tasks] for one in (ours, theirs)]
    if tasks[0] != tasks[1]:
        raise InputError(
            f"{new.watch.folder} has another task name, key or stock column than {earlier[0].watch.folder}; "
            "split the traffic between runs of one domain"
        )
