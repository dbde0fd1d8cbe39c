"""Running a bidirectional LSTM that torch has trained, without torch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...kb.compiled import Array, kernel, routine

Floats = NDArray[np.float32]
_HALF, _ONE, _LIMIT = np.float32(0.5), np.float32(1), np.float32(4.97)
_STEP = np.float32(2**-12)
_PADE = np.array([135135, 17325, 378, 62370, 3150, 28], np.float32)


class Recurrent:
    """`weights` are named as torch.nn.LSTM names them, after "lstm.". All widths are multiples of four."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        def both(name: str) -> Floats:
            return np.stack([weights[f"lstm.{name}{way}"].T for way in ("", "_reverse")])

        self._layers = [
            (
                _in_steps(np.concatenate(both(f"weight_ih_l{n}"), 1)),
                (both(f"bias_ih_l{n}") + both(f"bias_hh_l{n}")).ravel(),
                _in_steps(both(f"weight_hh_l{n}")),
            )
            for n in range(sum(name.startswith("lstm.weight_hh") for name in weights) // 2)
        ]

    def __call__(self, inputs: Floats) -> Floats:
        """From [tokens, width] to [tokens, 2 * hidden]."""
        for from_inputs, bias, from_state in self._layers:
            length, hidden = len(inputs), from_state.shape[1]
            gates, states = (
                np.empty((length, len(bias)), np.float32),
                np.empty((length, 2 * hidden), np.float32),
            )
            gates[:] = bias
            _run(inputs, from_inputs, from_state, gates, np.zeros((2, hidden), np.float32), states)
            inputs = states
        return inputs


def _in_steps(weights: Floats) -> NDArray[np.int16]:
    """At half the size, the weights leave room in the processor's cache for the rest of a turn."""
    return np.ascontiguousarray(np.round(weights / _STEP).clip(-32767, 32767), np.int16)


@routine
def _tanh(x: np.float32) -> np.float32:
    """Within 1e-4, and unlike the library's it can be vectorised."""
    x = min(max(x, -_LIMIT), _LIMIT)
    square = x * x
    above = _PADE[0] + square * (_PADE[1] + square * (_PADE[2] + square))
    return x * above / (_PADE[0] + square * (_PADE[3] + square * (_PADE[4] + square * _PADE[5])))


@routine
def _sigmoid(x: np.float32) -> np.float32:
    """By way of `_tanh`, so that it can be vectorised too."""
    return _HALF * (_ONE + _tanh(_HALF * x))


@routine
def _add_four_rows(total: Array, factors: Array, matrix: Array, row: int) -> None:
    """Four at once, to write the total less often."""
    w, x, y, z = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
    p, q, r, s = (
        factors[row] * _STEP,
        factors[row + 1] * _STEP,
        factors[row + 2] * _STEP,
        factors[row + 3] * _STEP,
    )
    for place in range(len(total)):
        total[place] += (
            p * np.float32(w[place])
            + q * np.float32(x[place])
            + (r * np.float32(y[place]) + s * np.float32(z[place]))
        )


@kernel
def _run(
    inputs: Array, from_inputs: Array, from_state: Array, gates: Array, cells: Array, states: Array
) -> None:
    """BLAS would take longer to pack the weights than a few tokens take to multiply."""
    length, hidden = len(gates), from_state.shape[1]
    for row in range(0, len(from_inputs), 4):
        for now in range(length):
            _add_four_rows(gates[now], inputs[now], from_inputs, row)
    for way in range(2):
        cell = cells[way]
        for step in range(length):
            now = length - 1 - step if way else step
            gate, state = gates[now, 4 * hidden * way : 4 * hidden * (way + 1)], states[now, hidden * way :]
            for row in range(0, hidden if step else 0, 4):
                _add_four_rows(gate, states[now + 2 * way - 1, hidden * way :], from_state[way], row)
            enter, keep, new, show = gate[:hidden], gate[hidden:], gate[2 * hidden :], gate[3 * hidden :]
            for unit in range(hidden):
                cell[unit] = _sigmoid(keep[unit]) * cell[unit] + _sigmoid(enter[unit]) * _tanh(new[unit])
            for unit in range(hidden):
                state[unit] = _sigmoid(show[unit]) * _tanh(cell[unit])
