import torch
from torch import nn

from robertnlp_allennlp.network.quantized import Evened


@torch.no_grad()
def test_evening_keeps_the_function_and_shrinks_an_outlying_feature():
    torch.manual_seed(0)
    linear, norm = nn.Linear(64, 32), nn.LayerNorm(64)
    norm.weight[7] = 100
    rows = norm(torch.randn(50, 64))
    expected = linear(rows)
    evened = Evened(linear, norm)
    torch.testing.assert_close(evened(rows), expected, atol=1e-4, rtol=1e-4)

    def spread(values):
        return values.abs().max() / values.abs().median()

    assert spread(rows * evened.factors) < spread(rows) / 5
