"""How many dialogues fail while each way of exploring learns? After Lipton et al. (2018), on `movies`.

Every learner gets the same spiking and the same number of tuning trials, on seeds that are not reported.
"""

import argparse
import json
import math
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from common import SEEDS, over_seeds, print_row
from extension import without_slots
from gymnasium.vector import VectorEnv
from rejoinder.agent.core.records import SLOT_MOVES, TASK_MOVES
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.policies.learner import Job
from rejoinder.policies.networks.network import SPREAD, Weights, grown
from rejoinder.policies.networks.trainable import first_weights, one_thread
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.settings import Settings
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.recipe import recipe_for, slot_places
from rejoinder.training.trainer import Tally

DIALOGUES = 20_000
COMMON = "updates=430,spiking_turns=6,flat_width=80"
EXPERIMENTS = [("flat", False), ("flat", True), ("shared", False)]  # the network; whether slots are added
RIVALS = ("ε-greedy", "BBQN")  # the other ways take part in the first experiment alone
TRIALS, TUNING_SEED = 8, 100
LATER_SLOTS = ["time", "genre", "theater", "screen", "price"]
FIRST_ADDITION, BETWEEN_ADDITIONS = 4000, 2000  # dialogues


@cache
def stages() -> list[Domain]:
    """From the essential slots alone to the full domain."""
    full = load_domain("movies")
    return [without_slots(full, LATER_SLOTS[known:]) for known in range(len(LATER_SLOTS))] + [full]


def stage_at(dialogues: int) -> int:
    return min(max((dialogues - FIRST_ADDITION) // BETWEEN_ADDITIONS + 1, 0), len(LATER_SLOTS))


class GrowingEnv(VectorEnv):
    """Users gain one slot after another. Until a slot comes, its facts are 0 and its moves are masked."""

    def __init__(self, copies: int) -> None:
        self._envs = [DialogueVectorEnv(copies, domain, autoreset_mode="Disabled") for domain in stages()]
        full = self._envs[-1]
        self.num_envs, self.metadata = copies, {}
        self.single_observation_space = full.single_observation_space
        self.single_action_space = full.single_action_space
        self._facts, self._actions = [], []  # for each stage, where its own lie among the full domain's
        for domain in stages():
            slots = np.array([full.domain.tracked.index(name) for name in domain.tracked])[:, None]
            on_slots = (DIALOGUE_FACTS + SLOT_FACTS * slots + np.arange(SLOT_FACTS)).ravel()
            on_task = SLOT_MOVES * len(full.domain.tracked) + np.arange(TASK_MOVES)
            self._facts.append(np.r_[:DIALOGUE_FACTS, on_slots])
            self._actions.append(np.r_[(SLOT_MOVES * slots + np.arange(SLOT_MOVES)).ravel(), on_task])

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        for env in self._envs:
            env.reset(seed=seed)
        self._stages, self._ended = np.zeros(self.num_envs, int), np.ones(self.num_envs, bool)
        self._dialogues = 0
        observations, *_, info = self.step(np.zeros(self.num_envs, int))
        return observations, info

    def step(self, actions: Any) -> Any:
        self._stages[self._ended] = stage_at(self._dialogues)
        observations = np.zeros((self.num_envs, len(self._facts[-1])), np.float32)
        masks = np.zeros((self.num_envs, len(self._actions[-1])), bool)
        rewards, outcomes = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        for stage in np.unique(self._stages):
            env, own = self._envs[stage], self._stages == stage
            seen, paid, verdicts = env.play(np.argmax(actions[:, None] == self._actions[stage], 1))
            if (starting := own & self._ended).any():
                seen, _ = env.reset(options={"reset_mask": starting})
            observations[np.ix_(own, self._facts[stage])] = seen[own]
            masks[np.ix_(own, self._actions[stage])] = env.action_masks()[own]
            moved = own & ~self._ended
            rewards[moved], outcomes[moved] = paid[moved], verdicts[moved]
        self._ended = outcomes > 0
        self._dialogues += int(self._ended.sum())
        info = {"action_mask": masks, "outcome": outcomes}
        return observations, rewards, self._ended, np.zeros(self.num_envs, bool), info


def grown_start(settings: Any, seed: int) -> Weights:
    """A network for the essential slots, with room for the rest as `train --from` would add it."""
    essential, random = stages()[0], np.random.default_rng([seed, 1])
    weights = first_weights(settings, DialogueVectorEnv(1, essential), random)
    if hasattr(settings, "first_spread"):
        weights |= {
            name + SPREAD: np.full_like(mean, settings.first_spread) for name, mean in weights.items()
        }
    return grown(weights, slot_places(essential, stages()[-1]))


def learned(policy: str, extension: bool, seed: int) -> dict[str, list[float]]:
    """Failures in each thousand of the first dialogues, and the final policy's among the same users."""
    full, failed = stages()[-1], []
    recipe = recipe_for(policy, full, 1, from_scratch=True)
    assert recipe.learner

    def env(copies: int) -> VectorEnv:
        return Tally(GrowingEnv(copies) if extension else DialogueVectorEnv(copies, full), failed)

    start = grown_start(recipe.settings, seed) if extension else None
    with one_thread():
        job = Job(env=env, rule=RulePolicy(), settings=recipe.settings, seed=seed, start=start)
        for last in recipe.learner.learn(job):
            if seed == TUNING_SEED and last.dialogues >= DIALOGUES:
                break
    if len(failed) < DIALOGUES:  # its dialogues were too long for the updates
        return {"failures": [math.inf], "final": [math.inf]}
    found = {"failures": np.reshape(failed[:DIALOGUES], (-1, 1000)).sum(1).tolist(), "final": []}
    met = Counter(stage_at(n) if extension else -1 for n in range(DIALOGUES)) if seed in SEEDS else {}
    for stage, dialogues in met.items():
        domain = stages()[stage]
        fitted = recipe.learner.policy(grown(last.weights, slot_places(full, domain)), domain)
        played = Evaluator(domain, Settings(), "train", seed=1000 + seed).play(fitted, dialogues)
        found["final"].append(int((~played.successes).sum()))
    return found


def kept(work: Path, policy: str, extension: bool, seed: int) -> dict[str, list[float]]:
    path = work / "exploration" / f"{policy.replace(':', ',')},{extension=},{seed=}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(learned(policy, extension, seed)))
    return json.loads(path.read_text())


def candidates(trial: int) -> dict[str, str]:
    """Random settings for each way of exploring. All get the same learning rate in the same trial."""
    draw = np.random.default_rng(trial)

    def between(low: float, high: float) -> str:
        return f"{math.exp(draw.uniform(math.log(low), math.log(high))):.4f}"

    rate, cooling = f"learning_rate={between(0.001, 0.008)}", f"cooling={between(0.1, 1)}"
    epsilon = between(0.003, 0.3) if trial else 0  # no exploration at all is a schedule too
    return {
        "ε-greedy": f"dqn:{rate},exploration=epsilon,random_share=[{epsilon},0],{cooling}",
        "Boltzmann": f"dqn:{rate},random_share=[0,0],temperature=[{between(0.05, 1)},0.02],{cooling}",
        "bootstrap": f"dqn:{rate},exploration=bootstrap,heads={draw.choice([5, 10])},"
        f"head_share={draw.choice([0.5, 0.8])}",
        "BBQN": f"bbqn:{rate},target_noise={between(0.1, 3)},prior_spread={between(0.02, 0.3)},"
        f"first_spread={between(0.001, 0.02)}",
    }


def tuned(work: Path, network: str, extension: bool, with_variants: bool) -> dict[str, str]:
    """Each way's settings with the fewest failures. BBQN's variants take its settings."""
    best, with_all = {}, (network, extension) == EXPERIMENTS[0]
    for name in candidates(0) if with_all else RIVALS:
        tried = [f"{candidates(trial)[name]},network={network},{COMMON}" for trial in range(TRIALS)]
        found = [kept(work, policy, extension, TUNING_SEED) for policy in tried]
        best[name] = tried[np.argmin([sum(run["failures"]) for run in found])]
    variants = {"BBQN, MC": ",target=mc", "BBQN, VIME": ",vime=0.05"} if with_all and with_variants else {}
    return best | {name: best["BBQN"] + change for name, change in variants.items()}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("work", type=Path, help="a folder for results; those already there are reused")
    arguments.add_argument("--variants", action="store_true", help="add BBQN with MC targets, and with VIME")
    options = arguments.parse_args()
    work = options.work
    print_row(
        "Network", "Slots", "Exploration", "Failures", "Final rate, %", "Excess", "Times ε's", "Settings"
    )
    for network, extension in EXPERIMENTS:
        policies = tuned(work, network, extension, options.variants)
        found = {name: [kept(work, p, extension, seed) for seed in SEEDS] for name, p in policies.items()}
        failures = {name: np.array([sum(run["failures"]) for run in runs]) for name, runs in found.items()}
        finals = {name: np.array([sum(run["final"]) for run in runs]) for name, runs in found.items()}
        floor = min(final.mean() for final in finals.values())
        for name, policy in policies.items():
            print_row(
                network,
                "added" if extension else "all",
                name,
                over_seeds(failures[name].tolist(), 0),
                over_seeds((100 * finals[name] / DIALOGUES).tolist(), 1),
                over_seeds((failures[name] - floor).tolist(), 0),
                over_seeds(((failures[name] - floor) / (failures["ε-greedy"].mean() - floor)).tolist()),
                policy,
            )


if __name__ == "__main__":
    main()
