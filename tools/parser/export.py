"""Writing the trained network as the files in nlu/parser/weights/."""

from collections.abc import Sequence
from pathlib import Path

import safetensors.numpy
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.parser.features import PROMPT_FLAGS, SLOT_FLAGS, SPAN_CUES, WORD_FACTS, Cue
from torch import Tensor, nn

from .linker import LinkHead
from .network import WIDTH, Network
from .quantisation import quantised

Shape = tuple[int | str, ...]  # a size that varies has a name


def export_network(network: Network, teacher: Encoder, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    kept = {name: teacher.weights[name] for name in ("words", "words.scale", "words.mean", "tokenizer")}
    (folder / "words.safetensors").write_bytes(safetensors.numpy.save(kept))
    words, flags, padding = (1, "words", WIDTH), (1, "slots", SLOT_FLAGS), (1, "words")
    pieces = ("texts", "pieces")
    shapes = [(*pieces, WIDTH), (*pieces, WORD_FACTS), ("texts", PROMPT_FLAGS + WIDTH), pieces]
    _export(quantised(network.transformer), shapes, folder / "transformer.onnx")
    shapes = [words, (1, "words", "slots", len(Cue)), (1, "slots", 2, WIDTH), flags, padding]
    _export_head(network.message, shapes, folder / "message.onnx")
    slots = (1, "slots", network.message.flags.out_features)
    shapes = [
        words,
        (1, "words", "slots", len(Cue) + 2),
        slots,
        flags,
        padding,
        torch.tensor([[1, 2]]),
        (1, "slots", SPAN_CUES),
    ]
    _export_head(network.span, shapes, folder / "span.onnx")


def export_linker(head: LinkHead, folder: Path) -> None:
    _export_head(head, [(1, WIDTH), (1, "values", WIDTH)], folder / "link.onnx")


def _export(module: nn.Module, shapes: Sequence[Shape | Tensor], path: Path) -> None:
    sizes = {"texts": 2, "pieces": 9, "words": 7, "slots": 5, "values": 6}
    inputs = tuple(
        one if isinstance(one, Tensor) else torch.ones([sizes.get(str(n), n) for n in one]) for one in shapes
    )
    varying = {
        f"input{place}": {axis: name for axis, name in enumerate(shape) if isinstance(name, str)}
        for place, shape in enumerate(shapes)
        if not isinstance(shape, Tensor)
    }
    names = [f"input{place}" for place in range(len(shapes))]
    torch.onnx.export(
        module.eval(), inputs, path, input_names=names, dynamic_axes=varying, dynamo=False, opset_version=17
    )


def _export_head(module: nn.Module, shapes: Sequence[Shape | Tensor], path: Path) -> None:
    """A head sees one message at a time, so the runtime's own 8-bit layers do."""
    _export(module, shapes, path)
    # With 7 bits, pairs of products do not overflow on processors without VNNI.
    quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
