"""The parser's network. Each of its three parts is exported as one ONNX graph."""

from pathlib import Path

import safetensors.torch
import torch
from rejoinder.nlu.parser.features import PROMPT_FLAGS, SLOT_FLAGS, SPAN_CUES, WORD_FACTS, Cue
from rejoinder.nlu.parser.labels import ACTS, NOT_SLOTS, ROLES, SLOT_ACTS
from rejoinder.nlu.parser.network import OUT_OF_SIGHT
from torch import Tensor, nn
from torch.nn import functional

WIDTH, _HEADS, _LAYERS, _POSITIONS = 384, 12, 6, 512  # of all-MiniLM-L6-v2
_SLOT, _LOOKS, _REACH = 160, 3, 8
_CUES = len(Cue) + 2


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mix_norm, self.narrow_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        parts = self.attend(states).unflatten(2, (3 * _HEADS, WIDTH // _HEADS)).transpose(1, 2)
        queries, keys, values = parts.split(_HEADS, 1)
        scores = queries @ keys.transpose(2, 3) * (WIDTH // _HEADS) ** -0.5
        weights = (scores if padding is None else scores + padding[:, None, None]).softmax(3)
        states = self.mix_norm(states + self.mix((weights @ values).transpose(1, 2).flatten(2)))
        return self.narrow_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Transformer(nn.Module):
    """BERT, with facts added to its input. With none it encodes a phrase, as it did before it was tuned."""

    def __init__(self) -> None:
        super().__init__()
        self.positions, self.norm = nn.Parameter(torch.zeros(_POSITIONS, WIDTH)), nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.facts = nn.Linear(WORD_FACTS, WIDTH, bias=False)
        self.prompt = nn.Linear(PROMPT_FLAGS + WIDTH, WIDTH, bias=False)
        nn.init.zeros_(self.facts.weight)
        nn.init.zeros_(self.prompt.weight)

    def forward(self, pieces: Tensor, facts: Tensor, prompt: Tensor, padding: Tensor | None = None) -> Tensor:
        added = 0.1 * (self.facts(facts) + self.prompt(prompt)[:, None])  # the embeddings are that small
        states = self.norm(pieces + self.positions[: pieces.shape[1]] + added)
        for layer in self.layers:
            states = layer(states, padding)
        return states

    def load_pretrained(self, file: Path) -> None:
        given = safetensors.torch.load_file(file)
        sources = {
            "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "mix": ["attention.output.dense"],
            "mix_norm": ["attention.output.LayerNorm"],
            "widen": ["intermediate.dense"],
            "narrow": ["output.dense"],
            "narrow_norm": ["output.LayerNorm"],
        }
        places, segments = (given[f"embeddings.{k}_embeddings.weight"] for k in ("position", "token_type"))
        weights = {"positions": places + segments[0]}
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = given[f"embeddings.LayerNorm.{kind}"]
            weights |= {
                f"layers.{n}.{name}.{kind}": torch.cat(
                    [given[f"encoder.layer.{n}.{p}.{kind}"] for p in parts]
                )
                for n in range(_LAYERS)
                for name, parts in sources.items()
            }
        self.load_state_dict(self.state_dict() | weights)


class _AmongSlots(nn.Module):
    """Scores each slot in sight of its strongest rivals."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.own, self.rivals = nn.Linear(_SLOT, _SLOT), nn.Linear(_SLOT, _SLOT, bias=False)
        self.scores = nn.Linear(_SLOT, outputs)

    def forward(self, evidence: Tensor, absent: Tensor) -> tuple[Tensor, Tensor]:
        evidence = functional.gelu(evidence)
        best = (evidence + absent[..., None]).amax(1)
        return self.scores(evidence + functional.gelu(self.own(evidence) + self.rivals(best)[:, None])), best


class MessageHead(nn.Module):
    """Marks spans and side questions, and tells the acts of the message and those about each slot."""

    def __init__(self) -> None:
        super().__init__()
        self.tags, self.acts = _mlp(WIDTH, 192, 4), _mlp(2 * WIDTH, 256, len(ACTS))
        self.meaning, self.flags = nn.Linear(2 * WIDTH, _SLOT), nn.Linear(SLOT_FLAGS, _SLOT)
        self.keys, self.queries = nn.Linear(WIDTH, _LOOKS * 48), nn.Linear(_SLOT, _LOOKS * 48)
        self.by_cue, self.values = _mlp(_CUES, 16, _LOOKS), nn.Linear(WIDTH, _LOOKS * 64)
        self.seen, self.gate = nn.Linear(_LOOKS * (64 + _CUES) + _CUES, _SLOT), nn.Linear(_LOOKS * 64, _SLOT)
        self.whole, self.slot_acts = nn.Linear(WIDTH, _SLOT), _AmongSlots(len(SLOT_ACTS))
        self.acts[2].bias.data.fill_(-4)
        self.slot_acts.scores.bias.data[0] = 6

    def forward(
        self, words: Tensor, cues: Tensor, vectors: Tensor, flags: Tensor, padding: Tensor
    ) -> tuple[Tensor, ...]:
        """Takes [messages, words, width], and the rest as `Inputs` and `Schema` have them, one for each."""
        slots = self.meaning(4 * functional.dropout(vectors.flatten(2), 0.15, self.training))
        slots = slots + 3 * self.flags(flags)
        likeness = torch.einsum("bwd,bskd->bwsk", functional.normalize(words, dim=2), vectors)
        cues = torch.cat([cues, 2 * likeness], 3)
        keys, queries = self.keys(words).unflatten(2, (_LOOKS, 48)), self.queries(slots)
        scores = torch.einsum("bwld,bsld->bwsl", keys, queries.unflatten(2, (_LOOKS, 48))) / 7
        looks = (scores + 4 * self.by_cue(cues) + padding[..., None, None]).softmax(1)
        values = torch.einsum("bwsl,bwld->bsld", looks, self.values(words).unflatten(2, (_LOOKS, 64)))
        values, noticed = values.flatten(2), torch.einsum("bwsl,bwsk->bslk", looks, cues).flatten(2)
        strongest = (cues + padding[..., None, None]).amax(1)
        evidence = self.seen(torch.cat([values, 3 * noticed, 3 * strongest], 2)) + slots
        evidence = evidence + self.gate(values) * slots + self.whole(words[:, :1])
        acts = self.acts(torch.cat([words[:, 0], (words + padding[..., None]).amax(1)], 1))
        return self.tags(words), acts, self.slot_acts(evidence, _absent(flags))[0], slots, cues


class SpanHead(nn.Module):
    """Tells a span's role, and scores it against each slot."""

    def __init__(self) -> None:
        super().__init__()
        self.span, self.roles = nn.Linear(4 * WIDTH, 256), nn.Linear(256, len(ROLES))
        self.keys, self.queries = nn.Linear(WIDTH, _LOOKS * 32), nn.Linear(256, _LOOKS * 32)
        offsets = torch.arange(-_REACH, _REACH + 1.0)[:, None]
        self.by_offset = nn.Parameter(
            -(offsets - torch.tensor([-1.5, 1.0, 0.0])).abs() * torch.tensor([1, 1, 0.1])
        )
        self.seen = nn.Linear((_LOOKS + 2) * _CUES + SPAN_CUES, _SLOT)
        self.own, self.gate = nn.Linear(256, _SLOT), nn.Linear(256, _SLOT)
        self.slots, self.others = _AmongSlots(1), _mlp(256 + _SLOT, 128, len(NOT_SLOTS))

    def forward(
        self,
        words: Tensor,
        cues: Tensor,
        slots: Tensor,
        flags: Tensor,
        padding: Tensor,
        ends: Tensor,
        own: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Each input has an entry for each span. `ends` are its first and last words, and `own` its cues."""
        places, first, last = torch.arange(words.shape[1])[None], ends[:, :1], ends[:, 1:]
        offsets = (places - first).clamp(-_REACH, 0) + (places - last).clamp(0, _REACH)
        inside = (offsets == 0).float() / (last - first + 1)
        shares = torch.stack([(places == first).float(), (places == last).float(), inside], 1)
        span = functional.gelu(self.span(torch.cat([(shares @ words).flatten(1), words[:, 0]], 1)))
        keys, queries = self.keys(words).unflatten(2, (_LOOKS, 32)), self.queries(span)
        scores = torch.einsum("bwld,bld->bwl", keys, queries.unflatten(1, (_LOOKS, 32))) / 4
        looks = (scores + self.by_offset[offsets + _REACH] + padding[..., None]).softmax(1)
        noticed = torch.einsum("bwsk,bwl->bslk", cues, torch.cat([looks, inside[..., None]], 2)).flatten(2)
        strongest = (cues + padding[..., None, None]).amax(1)
        evidence = self.seen(4 * torch.cat([noticed, strongest, own], 2)) + slots
        evidence = evidence + self.own(span)[:, None] + self.gate(span)[:, None] * slots
        scores, best = self.slots(evidence, _absent(flags))
        others = self.others(torch.cat([span, best], 1))
        return self.roles(span), torch.cat([others, scores[..., 0] + _absent(flags)], 1)


def _absent(flags: Tensor) -> Tensor:
    """A batch is padded with slots of no kind."""
    return OUT_OF_SIGHT * (flags.sum(2) == 0)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.transformer, self.message, self.span = Transformer(), MessageHead(), SpanHead()
