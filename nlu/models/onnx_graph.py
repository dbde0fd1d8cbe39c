"""A BERT-family transformer as an ONNX graph of the runtime's fused operators."""

from typing import Any

from .model import Arrays


def graph_of(weights: Arrays) -> bytes:
    """It takes embeddings of [texts, pieces, width] as `inputs`, and gives states of the same shape."""
    import onnx  # it takes half a second, and most chats never run the encoder

    heads, epsilon = int(weights["heads"][0]), float(weights.get("epsilon", [1e-12])[0])
    versions = [{"domain": "", "version": 18}, {"domain": "com.microsoft", "version": 1}]
    model = onnx.ModelProto(ir_version=9, opset_import=versions, graph={"name": "encoder"})
    graph = model.graph

    def node(
        operator: str, *inputs: str, outputs: int = 1, domain: str = "com.microsoft", **settings: float
    ) -> Any:
        names = [f"{len(graph.node)}.{place}" for place in range(outputs)]
        made = graph.node.add(op_type=operator, input=inputs, output=names, domain=domain)
        for name, value in settings.items():
            typed = {"type": "INT", "i": value} if isinstance(value, int) else {"type": "FLOAT", "f": value}
            made.attribute.add(name=name, **typed)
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
    kinds = {"int8": onnx.TensorProto.INT8, "float32": onnx.TensorProto.FLOAT}
    for name in sorted({name for one in graph.node for name in one.input} & set(weights)):
        array, kind = weights[name], kinds[weights[name].dtype.name]
        graph.initializer.add(name=name, dims=array.shape, data_type=kind, raw_data=array.tobytes())
    floats = {"tensor_type": {"elem_type": kinds["float32"], "shape": {"dim": [{}] * 3}}}
    graph.input.add(name="inputs", type=floats)
    graph.output.add(name=state, type=floats)
    return model.SerializeToString()
