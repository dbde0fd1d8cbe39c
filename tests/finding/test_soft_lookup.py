import itertools
import random

import numpy as np
import pytest
import torch
from helpers import make_domain
from rejoinder.kb.differentiable import DifferentiableTable, log_list_chances, sample_lists
from rejoinder.kb.errors import InputError
from rejoinder.kb.soft import SoftTable


def table_of(folder, rows):
    rows = [{"name": f"row {n}", **row} for n, row in enumerate(rows)]
    slots = {name: {"use": "show" if name == "name" else "search"} for name in rows[0]}
    table = SoftTable(make_domain(folder, rows, slots, lookup="soft", ending="ranking"))
    numbers = [int(table.domain.rows.values(row)["name"].split()[1]) for row in range(len(table))]
    return table, np.argsort(numbers)


def in_torch(table, beliefs):
    chances = torch.full((1, len(table.cells.priors)), 1e-300, dtype=torch.float64)
    for name, (p, _) in beliefs.items():
        for value, chance in p.items():
            chances[0, table.place(name, value.casefold())] = chance
    known = torch.tensor([[beliefs[name][1] for name in table.names]], dtype=torch.float64)
    return DifferentiableTable(table, torch.float64), chances.log(), known


def entropy(chances):
    return -sum(chance * np.log2(chance) for chance in chances if chance)


def test_the_worked_example(tmp_path):
    cells = [("A", "93"), ("A", None), ("B", "93"), (None, "15")]
    table, order = table_of(tmp_path, [{"actor": actor, "year": year} for actor, year in cells])
    found = table.posterior({"actor": ({"A": 0.8, "B": 0.2}, 1), "year": ({93: 0.9, 15: 0.1}, 0.5)})
    assert found.rows[order] == pytest.approx([0.3556, 0.3026, 0.1778, 0.1639], abs=1e-4)
    assert found.entropy == pytest.approx(1.923, abs=1e-3)
    assert found.columns["actor"] == pytest.approx(entropy([0.7675, 0.2325]), abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_both_lookups_equal_a_sum_over_what_the_user_may_know(tmp_path, seed):
    draw, names = random.Random(seed), ["a", "b", "c"]
    rows = [{name: draw.choice([None, *"wxyz"]) for name in names} for _ in range(draw.randint(8, 30))]
    table, order = table_of(tmp_path, rows)
    columns, beliefs = {name: [row[name] for row in rows] for name in names}, {}
    for name, column in columns.items():
        weights = {value: draw.random() for value in sorted(set(column) - {None})}
        p = {value: weight / sum(weights.values()) for value, weight in weights.items()}
        beliefs[name] = p, draw.choice([0, 1, draw.random(), draw.random()])

    def chance(row, name, knows):
        (p, q), column = beliefs[name], columns[name]
        if not knows or row[name] is None:
            return (q if knows else 1 - q) / len(rows)
        return q * (1 - column.count(None) / len(rows)) * p[row[name]] / column.count(row[name])

    ways = list(itertools.product([False, True], repeat=len(names)))
    expected = np.array(
        [sum(np.prod(list(map(chance, [row] * 3, names, way))) for way in ways) for row in rows]
    )
    expected /= expected.sum()
    summary = []
    for name, column in columns.items():
        cells, filled = np.array(column), len(rows) - column.count(None)
        in_gaps = expected[np.equal(cells, None)].sum()
        masses = [expected[cells == v].sum() + in_gaps * column.count(v) / filled for v in beliefs[name][0]]
        summary.append(entropy(masses))
    summary.append(entropy(expected))

    found = table.posterior(beliefs)
    assert found.rows[order] == pytest.approx(expected)
    assert [*found.columns.values(), found.entropy] == pytest.approx(summary)
    lookup, log_chances, known = in_torch(table, beliefs)
    log_posterior = lookup.log_posterior(log_chances, known)
    assert log_posterior.exp()[0, order].tolist() == pytest.approx(expected)
    assert lookup.summary(log_posterior)[0].tolist() == pytest.approx(summary)


def test_the_gradients_are_those_of_the_summary(tmp_path):
    table, _ = table_of(tmp_path, [{"a": a, "b": b} for a, b in ["xy", "xz", ("w", None), (None, "y")]])
    beliefs = {"a": ({"x": 0.7, "w": 0.3}, 0.8), "b": ({"y": 0.4, "z": 0.6}, 0.5)}
    lookup, *inputs = in_torch(table, beliefs)
    inputs = [tensor.requires_grad_() for tensor in inputs]
    assert torch.autograd.gradcheck(lambda *given: lookup.summary(lookup.log_posterior(*given)), inputs)


def test_beliefs_that_rule_out_every_row_many_times_over_still_rank_them(tmp_path):
    names = [f"c{n}" for n in range(40)]
    rows = [dict(zip(names, "x" * hits + "y" * (40 - hits), strict=True)) for hits in (20, 21)]
    rows.append(dict(zip(names, "y" * 21 + "x" * 19, strict=True)))
    table, order = table_of(tmp_path, rows)
    beliefs = {name: ({"x": 1.0}, 1.0) for name in names}
    assert table.posterior(beliefs).rows[order] == pytest.approx([0, 1, 0])
    lookup, log_chances, known = in_torch(table, beliefs)
    assert lookup.log_posterior(log_chances, known).exp()[0, order].tolist() == pytest.approx(
        [0, 1, 0], abs=1e-9
    )


def test_lists_are_drawn_as_often_as_their_chances_say():
    log_posterior = torch.tensor([[0.5, 0.3, 0.2]]).log()
    lists = sample_lists(log_posterior, 4000, 2, torch.Generator().manual_seed(0))
    assert log_list_chances(log_posterior, torch.tensor([[[1, 0]]])).exp() == pytest.approx(0.3 * 0.5 / 0.7)
    assert lists[0].tolist().count([1, 0]) / 4000 == pytest.approx(0.3 * 0.5 / 0.7, abs=0.02)


@pytest.mark.parametrize("beliefs", [{"note": ({}, 1)}, {"year": ({1994: 2}, 1)}, {"year": ({}, -1)}])
def test_a_belief_takes_a_searchable_column_and_chances(films, beliefs):
    with pytest.raises(InputError, match="searchable column"):
        SoftTable(films).posterior(beliefs)
