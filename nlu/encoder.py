"""A pretrained encoder of the BERT family, in 8-bit weights, run by ONNX Runtime."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from .model import Arrays

_MOST_PIECES = 128
_BATCH_PIECES = 384  # larger batches fall out of the processor's cache


class Encoded(NamedTuple):
    pieces: NDArray[np.float32]  # [pieces, width]
    offsets: list[tuple[int, int]]  # each piece's characters; (0, 0) for the marks at either end

    @property
    def sentence(self) -> NDArray[np.float32]:
        return unit(self.pieces.mean(0))


def unit(vectors: Any) -> NDArray[np.float32]:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


class Encoder:
    """`weights` are as `pretrained.load_encoder` makes them, and hold the tokenizer too."""

    def __init__(self, weights: Arrays, threads: int = 1) -> None:
        self.weights, self.width, self._threads = weights, weights["words"].shape[1], threads
        self.word_vector = lru_cache(maxsize=1 << 13)(self._word_vector)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        split = [self._tokenizer.encode(text) for text in texts]
        by_length, found = defaultdict(list), {}
        for place, pieces in enumerate(split):
            by_length[len(pieces)].append(place)
        for length, places in by_length.items():  # equal lengths need no padding
            size = _BATCH_PIECES // length
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                ids = np.array([split[place].ids for place in batch])
                found.update(zip(batch, self.states(ids), strict=True))
        return [Encoded(found[place], pieces.offsets) for place, pieces in enumerate(split)]

    def states(self, ids: NDArray[np.int64], second: int | None = None) -> NDArray[np.float32]:
        """[texts, pieces, width] for [texts, pieces]. In a pair of texts, the other starts at `second`."""
        w = self.weights
        inputs = w["words"][ids] * w["words.scale"][ids, None] + w["positions"][: ids.shape[1]]
        if second is not None:
            inputs[:, second:] += w["second"]
        return self._session.run(None, {"inputs": inputs})[0]

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width], each of length 1."""
        return np.array([one.sentence for one in self.encode(texts)], np.float32).reshape(-1, self.width)

    def phrase_vector(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A rough meaning from the embeddings alone, a thousand times sooner than `sentences`."""
        return self.word_vector(words[0]) if len(words) == 1 else unit(sum(map(self.word_vector, words)))

    def _word_vector(self, word: str) -> NDArray[np.float32]:
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return unit(
            self.weights["words.scale"][ids] @ self.weights["words"][ids] / max(1, len(ids))
            - self.weights["words.mean"]
        )

    @cached_property
    def fingerprint(self) -> str:
        """Tells one encoder's embeddings from another's."""
        return hashlib.sha256(self.weights["words"][::16].tobytes()).hexdigest()

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer(self.weights["tokenizer"].tobytes())
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        return onnxruntime.InferenceSession(_graph(self.weights), options, ["CPUExecutionProvider"])


def _graph(weights: Arrays) -> bytes:
    """The transformer, from the runtime's fused operators."""
    from onnx import TensorProto, helper, numpy_helper

    nodes, heads = [], int(weights["heads"][0])
    epsilon = float(weights.get("epsilon", [1e-12])[0])

    def node(
        operator: str, *inputs: str, outputs: int = 1, domain: str = "com.microsoft", **settings: Any
    ) -> Any:
        names = [f"{len(nodes)}.{place}" for place in range(outputs)]
        nodes.append(helper.make_node(operator, inputs, names, domain=domain, **settings))
        return names if outputs > 1 else names[0]

    def linear(inputs: str, name: str) -> str:
        return node("DynamicQuantizeMatMul", inputs, name, f"{name}.scale", "", f"{name}.bias")

    def normalised(inputs: str, skip: str, name: str) -> str:
        return node("SkipLayerNormalization", inputs, skip, name, f"{name}.bias", epsilon=epsilon)

    state = node("LayerNormalization", "inputs", "norm", "norm.bias", domain="", epsilon=epsilon)
    for layer in range(sum(name.endswith(".attend") for name in weights)):
        parts = node("Split", linear(state, f"{layer}.attend"), outputs=3, domain="", axis=2, num_outputs=3)
        attended = linear(node("MultiHeadAttention", *parts, num_heads=heads), f"{layer}.mix")
        state = normalised(attended, state, f"{layer}.mix_norm")
        widened = node("Gelu", linear(state, f"{layer}.widen"))
        state = normalised(linear(widened, f"{layer}.narrow"), state, f"{layer}.narrow_norm")
    used = sorted({name for one in nodes for name in one.input} & set(weights))
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)] for name in ("inputs", state)
    ]
    graph = helper.make_graph(
        nodes, "encoder", ends[0], ends[1], [numpy_helper.from_array(weights[n], n) for n in used]
    )
    versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()
