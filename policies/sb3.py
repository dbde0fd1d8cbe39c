"""Stable-Baselines3 on the native vector env. It needs the `sb3` extra."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorObservationWrapper, VectorWrapper
from gymnasium.wrappers.vector import NormalizeObservation
from numpy.typing import NDArray

from ..kb.errors import InputError

try:
    import sb3_contrib  # noqa: F401
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError:
    raise InputError("Stable-Baselines3 is missing; install it with `pip install 'rejoinder[sb3]'`") from None


class SB3Env(VecEnv):
    """A dialogue vector env as Stable-Baselines3 wants one: it resets a copy in the step that ends it."""

    def __init__(self, env: VectorEnv) -> None:
        if env.metadata.get("autoreset_mode") == AutoresetMode.SAME_STEP:
            raise InputError("SB3Env does the resetting itself; make the env with NextStep or Disabled")
        _allow_partial_resets(env)
        self._env, self.dialogues = env, 0
        self._actions, self._lengths = np.zeros((2, env.num_envs), np.int64)
        self._returns, self._masks = np.zeros(env.num_envs), np.zeros((env.num_envs, 0), bool)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks

    def reset(self) -> NDArray[np.float32]:
        observations, info = self._env.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._masks, self._returns[:], self._lengths[:] = info["action_mask"], 0, 0
        return observations

    def step_async(self, actions: NDArray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[np.float32], NDArray, NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        ended, self._masks = terminated | truncated, info["action_mask"]
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for copy in np.flatnonzero(ended).tolist():
            episode = {"r": self._returns[copy], "l": self._lengths[copy]}
            infos[copy] = {"terminal_observation": observations[copy].copy(), "episode": episode}
            infos[copy]["TimeLimit.truncated"] = not terminated[copy]
        if ended.any():
            observations, info = self._env.reset(options={"reset_mask": ended})
            self._masks = np.where(ended[:, None], info["action_mask"], self._masks)  # it may have only those
            self._returns[ended] = self._lengths[ended] = 0
            self.dialogues += int(ended.sum())
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        value = getattr(self if attr_name == "action_masks" else self._env.unwrapped, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError("the copies are one env; give it its settings when you make it")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **options: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the copies have no method {method_name!r}, only action_masks")
        return list(self._masks[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _allow_partial_resets(env: VectorEnv) -> None:
    """NormalizeObservation refuses them, lest it count the other copies twice, which does no harm here."""
    while isinstance(env, VectorWrapper):
        if isinstance(env, NormalizeObservation):
            env.reset = partial(VectorObservationWrapper.reset, env)
        env = env.env
