"""Running a bidirectional LSTM that torch has trained, without torch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..kb.compiled import Array, kernel, routine

Floats = NDArray[np.float32]
_HALF, _ONE, _LIMIT = np.float32(0.5), np.float32(1), np.float32(4.97)
_PADE = np.array([135135, 17325, 378, 62370, 3150, 28], np.float32)


class Recurrent:
    """`weights` are named as torch.nn.LSTM names them, after "lstm."."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        def both(name: str) -> Floats:
            return np.stack([weights[f"lstm.{name}{way}"].T for way in ("", "_reverse")])

        self._layers = [
            (
                np.concatenate(both(f"weight_ih_l{n}"), 1),
                (both(f"bias_ih_l{n}") + both(f"bias_hh_l{n}")).ravel(),
                np.ascontiguousarray(both(f"weight_hh_l{n}")),
            )
            for n in range(sum(name.startswith("lstm.weight_hh") for name in weights) // 2)
        ]

    def __call__(self, inputs: Floats) -> Floats:
        """From [tokens, width] to [tokens, 2 * hidden]."""
        for from_inputs, bias, from_state in self._layers:
            hidden = from_state.shape[1]
            gates = (inputs @ from_inputs + bias).reshape(len(inputs), 2, -1)
            states = np.empty((len(inputs), 2, hidden), np.float32)
            _run(gates, from_state, np.zeros((2, hidden), np.float32), states)
            inputs = states.reshape(len(inputs), -1)
        return inputs


@routine
def _tanh(x: np.float32) -> np.float32:
    """Within 1e-4, and unlike the library's it can be vectorised."""
    x = min(max(x, -_LIMIT), _LIMIT)
    square = x * x
    above = _PADE[0] + square * (_PADE[1] + square * (_PADE[2] + square))
    return x * above / (_PADE[0] + square * (_PADE[3] + square * (_PADE[4] + square * _PADE[5])))


@routine
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF * (_ONE + _tanh(_HALF * x))


@kernel
def _run(gates: Array, from_state: Array, cells: Array, states: Array) -> None:
    length, hidden = len(gates), from_state.shape[1]
    for way in range(2):
        cell = cells[way]
        for step in range(length):
            now = length - 1 - step if way else step
            gate, state = gates[now, way], states[now, way]
            last = states[now + 1 if way and step else max(now - 1, 0), way]
            for unit in range(
                0, hidden if step else 0, 4
            ):  # four rows at once, to write the gates less often
                w, x, y, z = (
                    from_state[way, unit],
                    from_state[way, unit + 1],
                    from_state[way, unit + 2],
                    from_state[way, unit + 3],
                )
                p, q, r, s = last[unit], last[unit + 1], last[unit + 2], last[unit + 3]
                for place in range(len(gate)):
                    gate[place] += p * w[place] + q * x[place] + (r * y[place] + s * z[place])
            enter, keep, new, show = gate[:hidden], gate[hidden:], gate[2 * hidden :], gate[3 * hidden :]
            for unit in range(hidden):
                cell[unit] = _sigmoid(keep[unit]) * cell[unit] + _sigmoid(enter[unit]) * _tanh(new[unit])
            for unit in range(hidden):
                state[unit] = _sigmoid(show[unit]) * _tanh(cell[unit])
