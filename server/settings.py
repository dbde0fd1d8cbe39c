"""How a run is served. None of this is saved in the run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

from ..kb.errors import InputError, brief
from ..store.database import DEFAULT_ADDRESS

_SHORTEST_SECRET = 16


@dataclass(frozen=True, kw_only=True)
class Settings:
    database: str = field(default=DEFAULT_ADDRESS, repr=False)
    origins: Sequence[str] = ()  # sites that may embed the widget, beside the server's own
    token: str | None = field(default=None, repr=False)  # for the REST channel and /metrics
    webhook: str | None = field(default=None, repr=False)
    webhook_secret: str | None = field(default=None, repr=False)
    actions: str | None = None  # a module, or the URL of an action server
    book_action: str | None = None
    cancel_action: str | None = None
    change_action: str | None = None
    validate_action: str | None = None
    responses: Path | None = None  # a Rasa domain file, for actions that utter a response by name
    action_timeout: float = 10  # seconds
    split: Sequence[tuple[str | PathLike[str], float]] = ()  # other runs, each with its share of the traffic
    explore: bool = False
    explain: bool = False
    rate_limit: bool = True
    max_sockets: int = 10_000
    max_turns: int = 500

    def __post_init__(self) -> None:
        for origin in self.origins:
            if not re.fullmatch(r"\*|https?://[^/\s*?#]+/?", origin, re.IGNORECASE):
                raise InputError(f"{brief(origin)} is not an origin; write it like https://shop.example")
        for name, secret in (("TOKEN", self.token), ("WEBHOOK_SECRET", self.webhook_secret)):
            if secret and len(secret) < _SHORTEST_SECRET:
                raise InputError(
                    f"REJOINDER_{name} could be guessed; use {_SHORTEST_SECRET} characters or more"
                )
        if self.webhook and not is_url(self.webhook):
            raise InputError("the webhook is not a URL; write it like https://shop.example/bookings")
        if self.webhook and not self.webhook_secret:
            raise InputError("a webhook needs a secret to sign with; set REJOINDER_WEBHOOK_SECRET")
        if bool(self.actions) != bool(self.action_names):
            raise InputError(
                "give --actions together with --book-action or another option that names an action"
            )
        if not 0 < self.action_timeout <= 600:
            raise InputError("give an --action-timeout above 0 and at most 600 seconds")
        shares = [share for _, share in self.split]
        if not (all(share >= 0 for share in shares) and round(sum(shares), 9) <= 1):
            raise InputError("give --split shares from 0 to 1, that add up to 1 at most")
        if min(self.max_sockets, self.max_turns) < 1:
            raise InputError("give a --max-sockets and a --max-turns of 1 or more")

    @property
    def action_names(self) -> list[str]:
        names = (self.book_action, self.cancel_action, self.change_action, self.validate_action)
        return [name for name in names if name]


def is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
