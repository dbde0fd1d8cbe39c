"""The settings with which REINFORCE learns what to ask in a find task."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ..networks.network import Weights
from ..networks.trainable import Amount, Count, Share, shaped_like
from ..reinforce import ReinforceSettings


@dataclass(frozen=True, kw_only=True)
class FinderSettings(ReinforceSettings):
    copies: Count = 256
    updates: Annotated[int, Meta(ge=1)] = 200
    imitation_turns: Annotated[int, Meta(ge=0)] = 40
    learning_rate: Share = 6e-3
    entropy_bonus: Amount = 0.02
    # The rank reward alone would rather lose a row than ask again, and the row is what users came for.
    listing_bonus: Amount = 0.6


def usual_settings(start: Weights | None) -> FinderSettings:
    usual = FinderSettings(imitation_turns=0, learning_rate=1e-3) if start else FinderSettings()
    return shaped_like(start, usual)
