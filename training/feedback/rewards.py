"""Rewards for logged dialogues, whose users' goals nobody knows.

Paying every booking as a success would teach the policy to stop confirming. So a booking is paid what the
simulator's judge would pay on average, for one that was made with those same doubts left open.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ...simulator.records import is_success
from ...simulator.settings import Settings
from .dialogues import Dialogues, Ending, Steps
from .users import Simulated

_MOST_CANCELLED = 0.5  # of wrong bookings; users cancel right ones too, so none is cleared by standing
_STAR = 0.1  # of the reward for success


class Rewards:
    def __init__(self, settings: Settings, simulated: Sequence[Simulated]) -> None:
        self._settings = settings
        states = np.concatenate([one.steps[one.lasts].summaries for one in simulated])
        endings = np.concatenate([one.endings for one in simulated])
        failed = ~is_success(np.concatenate([one.outcomes for one in simulated]))
        # One made-up success and failure keep each model defined, however seldom its ending comes.
        blanks, both = np.zeros((2, states.shape[1])), [False, True]
        self._risks = {
            ending: LogisticRegression(solver="newton-cholesky").fit(
                np.vstack([states[endings == ending], blanks]), [*failed[endings == ending], *both]
            )
            for ending in (Ending.BOOKED, Ending.NO_MATCH)
        }

    def risks(self, offers: Steps) -> NDArray[np.float64]:
        """That a yes to each of these offers makes a wrong booking."""
        model = self._risks[Ending.BOOKED]
        return expit(offers.summaries @ model.coef_[0] + model.intercept_)

    def failure_chances(self, dialogues: Dialogues) -> NDArray[np.float64]:
        """That the booking was wrong, or that something did match after all. Leaving always fails."""
        states, booked, chances = (
            dialogues.steps[dialogues.lasts].summaries,
            dialogues.booked,
            np.ones(len(dialogues)),
        )
        for ending, model in self._risks.items():
            chances = np.where(dialogues.endings == ending, model.predict_proba(states)[:, 1], chances)
        caught = min(dialogues.cancelled.sum() / (chances[booked].sum() + 1e-9), _MOST_CANCELLED)
        chances[booked] *= (1 - caught) / (1 - chances[booked] * caught)  # Bayes' rule, for one that stands
        return np.where(dialogues.cancelled, 1, chances)

    def __call__(self, dialogues: Dialogues, surcharge: float = 0) -> NDArray[np.float64]:
        """For each step. A wrong booking costs `surcharge` more than the settings say."""
        settings, chances = self._settings, self.failure_chances(dialogues)
        penalty = np.where(
            dialogues.booked, settings.wrong_booking_reward - surcharge, settings.failure_reward
        )
        final = chances * penalty + (1 - chances) * settings.success_reward
        for ending in Ending:  # a rating counts only for what the ending has not told already
            if (rated := (dialogues.endings == ending) & ~np.isnan(dialogues.ratings)).any():
                stars = dialogues.ratings[rated] - dialogues.ratings[rated].mean()
                final[rated] += _STAR * settings.success_reward * stars
        rewards = np.full(len(dialogues.owners), float(settings.turn_reward))
        rewards[dialogues.lasts] += final
        return rewards
