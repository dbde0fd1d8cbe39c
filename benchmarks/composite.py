"""A flight and a hotel: the hierarchical policy against flat DQN and three rules, and the env's speed."""

import argparse
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import SEEDS, over_seeds, parser, print_row
from rejoinder.agent import Policy
from rejoinder.agent.core import records as r
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS, TASK_FACTS, SlotFact
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.policies.learner import Job
from rejoinder.policies.networks.trainable import one_thread, sample_actions
from rejoinder.policies.networks.views import as_views, current_task
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.settings import Settings
from rejoinder.training import Run, load, train
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.folder import save
from rejoinder.training.recipe import recipe_for
from rejoinder.training.trainer import Trainer
from simulator_speed import ROUNDS, random_actions, turns_a_second

NOISE, DIALOGUES = 0.15, 6000
LEVELS = (0.85, 0.93)
# Few copies, so that a checkpoint comes every 25 dialogues or so. Each learner gets the best of these.
SMALL_STEPS = "copies=16,spiking_turns=30,updates=800,learning_rate={rate}"
RATES, FINE_RATES = (0.002, 0.006), (0.0005, 0.0015)


class PapersRule:
    """Asks for a task's slots in their order, then offers. It confirms only on its way to "nothing matches".

    Rule asks for what most users care about, and Rule+ for everything.
    """

    def __init__(self, least_care: float) -> None:
        self._least_care = least_care

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        views, blocks = as_views(observations, masks)
        chosen = np.arange(len(views)), current_task(views, blocks)
        slots = views[chosen][:, DIALOGUE_FACTS:-TASK_FACTS].reshape(len(views), -1, SLOT_FACTS)
        is_due = (slots[..., SlotFact.FILLED] == 0) & (slots[..., SlotFact.CARE] >= self._least_care)
        ranks = np.zeros(blocks[chosen].shape)
        ranks[:, r.REQUEST : -r.TASK_MOVES : r.SLOT_MOVES] = 2 * is_due
        ranks[:, r.CONFIRM : -r.TASK_MOVES : r.SLOT_MOVES] = 3 * slots[..., SlotFact.CONFLICT]
        ranks[:, -r.TASK_MOVES :] = 1, 4, 0.5, 1, 1
        return chosen[1] * blocks.shape[2] + np.where(blocks[chosen], ranks, -1).argmax(1)


class Random:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return sample_actions(np.zeros(masks.shape, np.float32), masks, self._random)


def real_domain(options: argparse.Namespace) -> Domain:
    folder = shutil.copytree(options.data / "sgd-travel", options.work / "sgd-travel", dirs_exist_ok=True)
    shutil.copyfile(Path(__file__).with_name("sgd_travel.yaml"), folder / "domain.yaml")
    return load_domain(folder)


def trained(domain: Domain, seed: int, work: Path) -> Run:
    folder = work / f"sgd-travel-hrl-{seed}"
    return load(folder) if folder.exists() else train(domain, folder, seed=seed, acts_only=True)


def flat_twin(run: Run, rate: float, work: Path) -> Run:
    """DQN from the same starter, seed and tuned rule, for as many updates."""

    class SameRule(Trainer):
        def tuned_rule(self) -> Policy:
            return run.rule

    seed = run.manifest.seed
    if (folder := work / f"sgd-travel-dqn-{seed}-{rate}").exists():
        return load(folder)
    recipe = recipe_for(f"dqn:learning_rate={rate}", run.domain, 1)
    return save(SameRule(Evaluator(run.domain, Settings(), "train", seed=seed)).trained(recipe), folder)


def final_table(domain: Domain, work: Path) -> None:
    runs = [trained(domain, seed, work) for seed in SEEDS]
    rate = max(
        FINE_RATES, key=lambda rate: max(p.reward for p in flat_twin(runs[0], rate, work).manifest.curve)
    )
    policies: dict[str, list[Policy]] = {
        "Any allowed move": [Random(0)],
        "Rule": [PapersRule(0.5)],
        "Rule+": [PapersRule(0)],
        "Tuned rule": [run.rule for run in runs],
        f"Flat DQN at {rate}": [flat_twin(run, rate, work).policy for run in runs],
        "HRL": [run.policy for run in runs],
    }
    print_row("Policy", "Success: A", "B", "C", "Turns", "Reward")
    for name, candidates in policies.items():
        users = [Evaluator(domain, Settings(user_type=kind).with_noise(NOISE)) for kind in ("A", "B", "C")]
        found = [[each.play(policy, DIALOGUES).measurement() for each in users] for policy in candidates]
        successes = [over_seeds([seed[kind].success for seed in found], 3) for kind in range(3)]
        means = [
            [statistics.mean(getattr(m, what) for m in seed) for seed in found]
            for what in ("turns", "reward")
        ]
        print_row(name, *successes, *map(over_seeds, means))


def curve(domain: Domain, policy: str, seed: int, split: str) -> Iterator[tuple[int, float]]:
    """Success after so many dialogues, the rule's for spiking included."""
    recipe = recipe_for(policy, domain, 1, from_scratch=True)
    assert recipe.learner
    users = Evaluator(domain, Settings().with_noise(NOISE), split)
    job = Job(
        env=lambda copies: DialogueVectorEnv(copies, domain, noise=NOISE),
        rule=RulePolicy(),
        settings=recipe.settings,
        seed=seed,
    )
    for point in recipe.learner.learn(job):
        yield point.dialogues, users.play(recipe.learner.policy(point.weights, domain), 400).successes.mean()


def dialogues_needed(points: Iterator[tuple[int, float]]) -> list[float]:
    """For each level, where three checkpoints in a row first reach it on average; the whole run if never."""
    seen, reached = [], {}
    for dialogues, success in points:
        seen.append((dialogues, success))
        for level in LEVELS if len(seen) >= 3 else ():
            if statistics.mean(success for _, success in seen[-3:]) >= level:
                reached.setdefault(level, seen[-3][0])
        if len(reached) == len(LEVELS):
            break
    return [reached.get(level, seen[-1][0]) for level in LEVELS]


def learning_table(domain: Domain) -> None:
    print_row("From nothing", "Rate", *(f"Dialogues to reach {level}" for level in LEVELS))
    for name, start in (
        ("HRL", "hrl:top_batch=32,"),
        ("Flat DQN", "dqn:"),
    ):

        def needed(rate: float, seed: int, split: str, start: str = start) -> list[float]:
            return dialogues_needed(curve(domain, start + SMALL_STEPS.format(rate=rate), seed, split))

        rate = min(RATES, key=lambda rate: sum(sum(needed(rate, seed, "validation")) for seed in (100, 101)))
        found = [needed(rate, seed, "test") for seed in SEEDS]
        print_row(name, rate, *(over_seeds(level, 0) for level in zip(*found, strict=True)))


def speed_table(domain: Domain) -> None:
    envs = {name: DialogueVectorEnv(512, name) for name in ("movies", "travel")}
    envs["sgd-travel"] = DialogueVectorEnv(512, domain)
    print_row("Turns a second", *envs)
    for name, act in (("Random actions", random_actions), ("The rule's", RulePolicy().act)):
        rates = np.median([[turns_a_second(env, act) for env in envs.values()] for _ in range(ROUNDS)], 0)
        print_row(name, *(f"{rate:,.0f} ({rate / rates[0]:.2f})" for rate in rates))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", default=["final", "learning", "speed"])
    options = arguments.parse_args()
    domain = real_domain(options)
    with one_thread():
        if "final" in options.parts:
            final_table(domain, options.work)
        if "learning" in options.parts:
            learning_table(domain)
        if "speed" in options.parts:
            speed_table(domain)


if __name__ == "__main__":
    main()
