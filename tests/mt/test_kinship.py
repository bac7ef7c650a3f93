import numpy as np
import pytest
import torch

from ulimi.mt import kinship
from ulimi.nn.embedding import Table

TEXTS = ["", " water", " king", " farm", " amanzi", " inkosi", " ipulazi", " inkosana", " inkosikazi"]


def similarities(spelling, lexicon):
    sources = [[1, 2], [2, 3], [3, 1], [1], [2], [3]] * 20
    targets = [[unit + 3 for unit in row] for row in sources]
    mix = kinship.blend(TEXTS, sources, targets, spelling, lexicon).toarray()
    assert np.linalg.norm(mix, axis=1) == pytest.approx(1)
    return mix @ mix.T - np.eye(len(TEXTS))


def test_a_unit_is_nearest_to_its_translation():
    assert similarities(0, 3).argmax(axis=1)[1:7].tolist() == [4, 5, 6, 1, 2, 3]


def test_units_spelt_alike_are_near():
    near = similarities(1, 0)
    assert near[7, 8] > 2 * near[7, 2]


def test_the_table_is_a_matrix_product_forward_and_back():
    mix = kinship.blend(TEXTS, [[1, 2], [2]], [[4, 5], [5]], 1, 3)
    table, weights = Table(len(TEXTS), 16, mix), torch.randn(len(TEXTS), 16)
    dense = torch.tensor(mix.toarray(), dtype=torch.float32)
    rows = table()
    (rows * weights).sum().backward()
    torch.testing.assert_close(rows, dense @ table.vectors)
    torch.testing.assert_close(table.vectors.grad, dense.T @ weights)
    table.bake()
    assert list(table.state_dict()) == ["vectors"]
    torch.testing.assert_close(table(), rows)
