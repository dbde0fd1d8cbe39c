"""A plain network that your own code trained on the env, kept as arrays and served without torch."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...agent.core.featuriser import sizes
from ...kb.domain import Domain
from ...kb.errors import InputError
from .network import Weights

_ACTIVATIONS: dict[str, Callable[[NDArray], NDArray]] = {"Tanh": np.tanh, "ReLU": lambda x: np.maximum(x, 0)}
_REMEDY = "register a learner for it; see docs/python.md"


class MLPPolicy:
    """Layer 0 is `0.weight` with `0.bias`, or an empty array named for its activation, as `0.Tanh`."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        layers = (name.split(".") for name in weights if not name.endswith(".bias"))
        self._layers = sorted((int(place), kind) for place, kind in layers)

    @classmethod
    def fitted(cls, weights: Weights, domain: Domain) -> Self:
        """Raises ValueError unless the network goes from this domain's facts to its actions."""
        policy, (facts, actions) = cls(weights), sizes(domain.index)
        shapes = [weights[f"{place}.weight"].shape for place, kind in policy._layers if kind == "weight"]
        if not shapes or (shapes[0][1], shapes[-1][0]) != (facts, actions):
            raise ValueError(f"the network does not go from the domain's {facts} facts to {actions} actions")
        return policy

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        scores = observations
        for place, kind in self._layers:
            if kind == "weight":
                scores = scores @ self._weights[f"{place}.weight"].T + self._weights.get(f"{place}.bias", 0)
            else:
                scores = _ACTIVATIONS[kind](scores)
        return np.where(masks, scores, -np.inf).argmax(1)


def arrays_of(model: Any) -> Weights:
    """From a torch Sequential, or from Stable-Baselines3's PPO, MaskablePPO, A2C or DQN with an MlpPolicy."""
    arrays = {}
    for place, layer in enumerate(_layers(model)):
        kind = type(layer).__name__
        if kind == "Linear":
            arrays |= {
                f"{place}.{n}": v.float().numpy(force=True).copy() for n, v in layer.state_dict().items()
            }
        elif kind in _ACTIVATIONS:
            arrays[f"{place}.{kind}"] = np.zeros(0, np.float32)
        elif kind not in ("Dropout", "Flatten", "FlattenExtractor", "Identity"):
            raise InputError(f"only Linear, Tanh and ReLU layers can be kept, and this has {kind}; {_REMEDY}")
    return arrays


def _layers(model: Any) -> Iterator[Any]:
    kind = type(model).__name__
    if kind in ("PPO", "MaskablePPO", "A2C", "DQN"):
        if getattr(model.get_vec_normalize_env(), "norm_obs", False):
            raise InputError("a run does not normalise observations; train with norm_obs=False")
        if not np.isfinite(model.observation_space.high).all():
            raise InputError("a run does not normalise observations; train without NormalizeObservation")
        policy = model.policy
        if kind == "DQN":
            model = [policy.q_net.features_extractor, policy.q_net.q_net]
        else:
            model = [policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net]
    elif kind != "Sequential":
        yield model
        return
    for part in model:
        yield from _layers(part)
