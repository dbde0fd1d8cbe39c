"""Who the simulated users are, and what the agent is paid."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..kb.errors import InputError
from ..kb.spec.yaml_files import read_yaml, without_nulls

Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
ShareRange: TypeAlias = tuple[Share, Share]
Amount: TypeAlias = Annotated[float, Meta(ge=0)]
Reward: TypeAlias = Annotated[float, Meta(ge=-1e6, le=1e6)]
UserType = Literal["any", "A", "B", "C"]


class Traits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each dialogue draws every trait anew, uniformly from its range."""

    patience: tuple[Amount, Amount] = (12, 30)  # turns before the user gives up
    irritation: tuple[Amount, Amount] = (0, 2)  # patience lost on being asked the same thing again
    volunteering: ShareRange = (0.1, 0.75)  # the chance of adding one more item from the agenda
    overlooking: ShareRange = (0, 0.3)  # of missing a mistake in an echo, an offer or a "nothing matches"
    explaining: ShareRange = (0.6, 1)  # of saying what is right along with a no
    fickleness: ShareRange = (0, 0.2)  # of changing one wish on the way
    relaxing: ShareRange = (0, 0.8)  # of giving up a wish when nothing matches
    browsing: ShareRange = (0, 0.2)  # of wanting to see more after a good offer
    noise: ShareRange = (0, 0.45)  # of a value being misheard
    substitution: ShareRange = (1 / 3, 1)  # that such an error is a wrong value; else it is lost or misfiled
    stickiness: ShareRange = (0, 0.3)  # that a value is misheard as it was the last time
    intent_noise: ShareRange = (0, 0.15)  # times the noise: of a yes, a no or the like being misheard
    confidence: ShareRange = (0.55, 0.8)  # midway between the mean scores of right and wrong values
    confidence_gap: ShareRange = (0.05, 0.4)  # between those means; each has a spread of 0.15


class NLUErrorModel(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Users who are heard as the run's parser was measured to hear.

    Each has from half to three times its errors.
    """

    share: Share = 0.5  # of all users
    noise: Share
    substitution: Share
    intent_noise: Share
    right_confidence: Share
    wrong_confidence: Share


class Seekers(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The users of a find task, and its rewards. docs/python.md explains each."""

    known: Share | None = None  # this share of the columns, in place of each with the chance `care`
    most_matches: Amount = 10  # rows that the user's true memories may fit
    wrong: Share = 0.03  # memories that are of another row
    hazy: Share = 0.2  # that are a near miss, or lack a word
    vague: Share = 0.1  # that are a range
    slips: Share = 0.03  # of all that is said, what comes out as any other value
    blur: Share = 0.4  # and what comes out hazy
    blur_spread: Amount | None = None  # in the column's units; by default it follows the column's spread
    turn_limit: Annotated[int, Meta(ge=1, le=1000)] = 10
    success_reward: Reward = 2  # for the first place, falling by a fifth with each
    failure_reward: Reward = -1
    turn_reward: Reward = -0.1


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Patience, the turn limit and the reward for success are for each task."""

    traits: Traits = Traits()
    unscored: Share = 0.25  # users whose values come with no confidence
    refusal: Share = 0.03  # bookings that the owner refuses
    turn_limit: Annotated[int, Meta(ge=1, le=1000)] = 30
    success_reward: Reward = 20
    wrong_booking_reward: Reward = -30
    failure_reward: Reward = -10
    turn_reward: Reward = -1
    user_type: UserType = "any"  # where there are several tasks
    typists: NLUErrorModel | None = None
    finding: Seekers | None = None

    def with_noise(self, noise: float | None) -> "Settings":
        """The same settings, with every user misheard equally often."""
        if noise is None:
            return self
        if not 0 <= noise <= 1:
            raise InputError(f"noise is a chance, and {noise} is not; give a number from 0 to 1")
        return msgspec.structs.replace(
            self, traits=msgspec.structs.replace(self.traits, noise=(noise, noise)), typists=None
        )


def settings_from(given: Any) -> Settings:
    """Check settings given as an object or as a mapping of the ones to change."""
    try:
        return msgspec.convert(msgspec.to_builtins(given or {}), Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"in the simulator's settings, {error}; see docs/python.md") from None


def read_settings(path: Path) -> Settings:
    return settings_from(without_nulls(read_yaml(path), Settings))


TRAIT_COUNT = len(Traits.__struct_fields__)
SETTINGS = np.dtype(
    [
        ("traits", "f8", (TRAIT_COUNT, 2)),
        *((name, "f8") for name in Settings.__struct_fields__[1:-3]),
        *((name, "f8") for name in NLUErrorModel.__struct_fields__),
        *((name, "i8") for name in ("user_type", "copies", "autoreset", "seed")),
    ]
)
# The traits lie over one array, so that a loop can draw them all.
TRAITS = np.dtype(
    {
        "names": [*Traits.__struct_fields__, "all"],
        "formats": ["f8"] * TRAIT_COUNT + [("f8", TRAIT_COUNT)],
        "offsets": [*range(0, 8 * TRAIT_COUNT, 8), 0],
    }
)


def settings_record(settings: Settings, tasks: int, copies: int, autoreset: bool) -> np.ndarray:
    traits, *rest, user_type, typists, _ = msgspec.structs.astuple(settings)
    rest += msgspec.structs.astuple(typists) if typists else [0] * len(NLUErrorModel.__struct_fields__)
    rest += [get_args(UserType).index(user_type), copies, autoreset, 0]
    record = np.array([(msgspec.structs.astuple(traits), *rest)], SETTINGS)
    record["traits"][0, Traits.__struct_fields__.index("patience")] *= tasks
    record["turn_limit"] *= tasks
    record["success_reward"] *= tasks
    return record
