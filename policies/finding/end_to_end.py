"""The end-to-end InfoBot (Dhingra et al. 2017): a neural tracker and the policy, trained through the lookup.

Both first imitate their hand-made counterparts, and then learn from the reward by REINFORCE. The paper has a
GRU for each slot, with an output for each value. Here the network weighs the values that one turn's words
could stand for, and the tracker keeps them from turn to turn, so rows can change without training again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, NamedTuple, Protocol, TypeAlias

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from ...agent import acts as a
from ...agent.core.find_featuriser import MOST_BITS, RowSummary, SlotSummary
from ...agent.core.records import MAX_LISTED
from ...agent.protocols import Listener, Policy
from ...kb.constraints import Constraint
from ...kb.differentiable import DifferentiableTable, log_list_chances, sample_lists
from ...kb.queries.likelihood import clue_ratios
from ...kb.soft import SoftTable
from ...nlu.neural_tracker import Candidate, NeuralTracker, chosen_acts, log_odds, tracker_shapes
from ..learner import Checkpoint
from ..networks.network import NUMPY, REWARD_SCALE, Packed, Weights, forward, pack
from ..networks.optimiser import Soap
from ..networks.trainable import (
    Amount,
    Count,
    Network,
    NetworkSettings,
    Share,
    first_weights,
    sample_actions,
    to_torch,
)
from ..reinforce import log_policy, policy_loss
from .infobot import FinderSettings

Judge: TypeAlias = Callable[[Sequence[int]], float]  # what one user would pay for a list of rows


@dataclass(frozen=True, kw_only=True)
class EndToEndSettings(NetworkSettings):
    copies: Count = 64  # of the env; an update waits for as many dialogues
    updates: Annotated[int, Meta(ge=1)] = 240
    imitation: Share = 0.2  # of the updates
    imitation_rate: Share = 1e-2
    imitation_doubt: Share = 0.2
    learning_rate: Share = 4e-3  # falls to zero, as the next two do
    tracker_rate: Share = 6e-3
    entropy_bonus: Share = 0.02
    lists: Annotated[int, Meta(ge=2, le=1000)] = (
        8  # drawn for each dialogue; their mean reward is the baseline
    )
    listing_bonus: Amount = FinderSettings.listing_bonus
    slot_width: Count = 32
    context_width: Count = 64


def usual_settings(_start: Weights | None) -> EndToEndSettings:
    return EndToEndSettings()


class TypingUsers(Protocol):
    """At a reset and at every step, the listener hears each copy's text in turn."""

    env: VectorEnv
    table: SoftTable

    def judge(self, copy: int) -> Judge: ...


class _Turn(NamedTuple):
    candidates: list[Candidate]
    observation: NDArray
    mask: NDArray
    action: int
    reward: float


@dataclass
class _Dialogue:
    judge: Judge
    turns: list[_Turn] = field(default_factory=list)


class _Ears:
    """Listens with the weights of the moment, and keeps what it chose from."""

    def __init__(self, spotter: NeuralTracker) -> None:
        self._tracker, self.weights, self.heard = spotter, Weights(), list[list[Candidate]]()

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        self.heard.append(self._tracker.candidates(text, context))
        return chosen_acts(self.heard[-1], self.weights)


def learn(
    users_for: Callable[[Listener], TypingUsers],
    spotter: NeuralTracker,
    rule: Policy,
    settings: EndToEndSettings,
    seed: int,
) -> Iterator[Checkpoint]:
    random, generator, ears = np.random.default_rng(seed), torch.Generator().manual_seed(seed), _Ears(spotter)
    users = users_for(ears)
    lookup, policy = _Lookup(users.table), Network(first_weights(settings, users.env, random))
    tracker = Network({n: random.normal(0, 0.05, s).astype(np.float32) for n, s in tracker_shapes().items()})
    ears.weights = tracker.exported(tracker.flat)
    batches, taught = _batches(users, ears, policy, random), round(settings.imitation * settings.updates)
    played, optimiser, tracker_optimiser = 0, Soap(policy), torch.optim.Adam([tracker.flat], fused=True)
    for update, dialogues in zip(range(1, settings.updates + 1), batches, strict=False):
        turns = [turn for dialogue in dialogues for turn in dialogue.turns]
        candidates = [candidate for turn in turns for candidate in turn.candidates]
        cues = torch.tensor(np.array([candidate.cues for candidate in candidates] or np.zeros((0, 1), int)))
        odds = log_odds(tracker.named(tracker.flat), cues, lambda w, rows: embedding_bag(rows, w, mode="sum"))
        observations, masks = np.stack([t.observation for t in turns]), np.stack([t.mask for t in turns])
        batch, left = to_torch(pack(observations, masks)), 1.02 - update / settings.updates
        if update <= taught:
            guesses = torch.tensor([candidate.guess for candidate in candidates])
            loss = binary_cross_entropy_with_logits(odds, guesses, reduction="sum") / len(turns)
            targets = settings.imitation_doubt * batch.masks / batch.masks.sum(1, keepdim=True)
            targets[range(len(turns)), rule.act(observations, masks)] += 1 - settings.imitation_doubt
            loss = loss - (targets * log_policy(policy(batch)[0], batch.masks)).sum(1).mean()
            rates = settings.imitation_rate, settings.imitation_rate
        else:
            log_posterior = lookup.log_posterior(dialogues, odds.sigmoid())
            loss = _asking_loss(
                policy, lookup.seen(batch, log_posterior), dialogues, settings.entropy_bonus * left
            )
            loss = loss + _listing_loss(log_posterior, dialogues, settings.lists, generator)
            rates = settings.learning_rate * left, settings.tracker_rate * left
        if update == taught + 1:  # imitation's gradients are of another size
            optimiser, tracker_optimiser = Soap(policy), torch.optim.Adam([tracker.flat], fused=True)
        (tracker.flat.grad,) = torch.autograd.grad(loss, tracker.flat, retain_graph=True)
        optimiser.step(loss, rates[0])
        tracker_optimiser.param_groups[0]["lr"] = rates[1]
        tracker_optimiser.step()
        ears.weights, played = tracker.exported(tracker.flat), played + len(dialogues)
        yield Checkpoint(policy.exported(policy.flat) | ears.weights, played, update / settings.updates)


def _batches(
    users: TypingUsers, ears: _Ears, policy: Network, random: np.random.Generator
) -> Iterator[list[_Dialogue]]:
    """Whole dialogues, as many at a time as the env has copies. One resets in the step after its end."""
    env, finished = users.env, list[_Dialogue]()
    observations, info = env.reset(seed=int(random.integers(2**31)))
    running: list[_Dialogue | None] = [_Dialogue(users.judge(copy)) for copy in range(env.num_envs)]
    while True:
        heard, ears.heard, masks = ears.heard, [], info["action_mask"]
        scores, _ = forward(policy.exported(policy.flat), pack(observations, masks), NUMPY)
        seen, actions = observations, sample_actions(scores, masks.astype(np.float32), random)
        observations, rewards, ended, _, info = env.step(actions)
        for copy, dialogue in enumerate(running):
            if not dialogue:
                running[copy] = _Dialogue(users.judge(copy))
                continue
            dialogue.turns.append(_Turn(heard[copy], seen[copy], masks[copy], actions[copy], rewards[copy]))
            if ended[copy]:
                running[copy] = None
                finished.append(dialogue)
        if len(finished) >= env.num_envs:
            yield finished
            finished = []


class _Lookup:
    """The tracker's sums and the lookup once more, this time with gradients."""

    def __init__(self, table: SoftTable) -> None:
        self._names, self._starts, self._table = table.names, table.cells.starts, DifferentiableTable(table)
        self._ratios = cache(lambda act: clue_ratios(table, Constraint(act.slot, act.value, act.op)))

    def log_posterior(self, dialogues: Sequence[_Dialogue], confidences: Tensor) -> Tensor:
        """[turns, rows], given the confidence in every candidate of every turn."""
        lengths = [len(dialogue.turns) for dialogue in dialogues]
        owners = np.repeat(np.arange(len(dialogues)), lengths)
        is_heard_by = torch.from_numpy(np.tril(owners[:, None] == owners)).float()  # [turns, earlier turns]
        turns = (turn for dialogue in dialogues for turn in dialogue.turns)
        said = [(number, one.act) for number, turn in enumerate(turns) for one in turn.candidates]

        def heard(name: str, kind: type) -> tuple[list[int], Tensor]:
            """The places of a column's candidates of one kind, and which of them each turn has heard."""
            places = [n for n, (_, act) in enumerate(said) if act.slot == name and isinstance(act, kind)]
            return places, is_heard_by[:, [said[n][0] for n in places]]

        log_weights, known = [], []
        for name, size in zip(self._names, np.diff(self._starts), strict=True):
            (values, has_value), (unknowns, has_unknown) = heard(name, a.Inform), heard(name, a.DontKnow)
            ratios = np.array([self._ratios(said[n][1]) for n in values], np.float32).reshape(-1, size)
            log_weights.append(has_value @ torch.log1p(confidences[values, None] * torch.tensor(ratios - 1)))
            known.append((has_unknown @ torch.log1p(-0.999 * confidences[unknowns])).exp() * has_value.any(1))
        log_chances = self._table.normalised(self._table.priors.log() + torch.cat(log_weights, 1))
        return self._table.log_posterior(log_chances, torch.stack(known, 1))

    def seen(self, batch: Packed, log_posterior: Tensor) -> Packed:
        """The batch as the policy saw it, with the gradients of its entropies."""
        summary = self._table.summary(log_posterior) / MOST_BITS
        nothing = summary - summary.detach()
        dialogues, slots = batch.dialogues.clone(), batch.slots.clone()
        dialogues[:, RowSummary.ENTROPY] += nothing[:, -1]
        slots[:, SlotSummary.ENTROPY] += nothing[:, :-1].flatten()[batch.places]
        return batch._replace(dialogues=dialogues, slots=slots)


def _asking_loss(policy: Network, batch: Packed, dialogues: Sequence[_Dialogue], bonus: float) -> Tensor:
    returns = [np.cumsum([turn.reward for turn in dialogue.turns[::-1]])[::-1] for dialogue in dialogues]
    actions = torch.tensor([turn.action for dialogue in dialogues for turn in dialogue.turns])
    scores, values = policy(batch)
    paid = torch.tensor(np.concatenate(returns) * REWARD_SCALE, dtype=torch.float32)
    return policy_loss(log_policy(scores, batch.masks), values, actions, paid, bonus)


def _listing_loss(
    log_posterior: Tensor, dialogues: Sequence[_Dialogue], count: int, generator: torch.Generator
) -> Tensor:
    """REINFORCE on lists that are drawn from each dialogue's last posterior."""
    last = log_posterior[np.cumsum([len(dialogue.turns) for dialogue in dialogues]) - 1]
    lists = sample_lists(last, count, MAX_LISTED, generator)
    paid = torch.tensor(
        [list(map(dialogue.judge, drawn)) for dialogue, drawn in zip(dialogues, lists.tolist(), strict=True)]
    )
    return -((paid - paid.mean(1, keepdim=True)) * log_list_chances(last, lists)).mean()
