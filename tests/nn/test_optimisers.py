import numpy as np
import pytest
import torch

from ulimi.nn.optimisers import orthogonalise
from ulimi.nn.packing import even_cuts


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1e-6, 100])
def test_orthogonalising_approaches_the_polar_factor(dtype, scale):
    matrices = scale * torch.randn(3, 32, 96, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    result = orthogonalise(matrices.to(dtype)).float()
    assert torch.cosine_similarity(result.flatten(1), (left @ right).flatten(1)).min() > 0.97
    assert 0.6 < torch.linalg.svdvals(result).min() < torch.linalg.svdvals(result).max() < 1.3


def test_a_zero_gradient_gives_a_zero_step():
    assert not orthogonalise(torch.zeros(1, 16, 16)).any()


@pytest.mark.parametrize("seed", range(5))
def test_batches_hold_each_example_once_and_keep_to_the_budget(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 60, 900)
    batches = even_cuts(random.permutation(len(lengths)), lengths, 500)
    assert sorted(np.concatenate(batches)) == list(range(900))
    assert all(abs(lengths[batch].sum() - 500) < 70 for batch in batches)
