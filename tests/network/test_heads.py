from itertools import product

import pytest
import torch

from robertnlp_allennlp.network.biaffine import Biaffine
from robertnlp_allennlp.network.dropout import Dropout
from robertnlp_allennlp.network.layer_mix import LayerMix
from robertnlp_allennlp.network.precision import choose_precision
from robertnlp_allennlp.network.tuned_rows import TunedRows, merge_rows


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_biaffine_is_equation_3():
    biaffine = Biaffine(input_width=5, width=4, classes=3, dropout=0.0)
    for parameter in biaffine.parameters():
        torch.nn.init.normal_(parameter)
    vectors, nodes = torch.randn(4, 5), torch.tensor([[0, 1, 2], [0, 3, -1]])
    weight, bias = biaffine.pairing.weight.view(3, 5, 4), biaffine.pairing.bias.view(3, 5)
    u, w, b = weight[:, :4], torch.cat([bias[:, :4], weight[:, 4]], 1), bias[:, 4]

    scores = biaffine(vectors, nodes)
    for row, i, j in product(range(2), range(3), range(3)):
        if nodes[row, i] >= 0 and nodes[row, j] >= 0:
            head = biaffine.as_head(vectors[nodes[row, i]])
            dependent = biaffine.as_dependent(vectors[nodes[row, j]])
            expected = head @ u @ dependent + w @ torch.cat([head, dependent]) + b
            torch.testing.assert_close(scores[row, i, j], expected, atol=1e-4, rtol=1e-4)


def test_layer_dropout_drops_layers_in_training_only_and_never_all():
    mix, layers = LayerMix(layers=3, dropout=0.5), list(torch.eye(3)[:, None])
    mixes = torch.cat([mix(layers, torch.tensor([0])) for _ in range(400)])
    torch.testing.assert_close(mixes.sum(1), torch.ones(400))
    assert 0.3 < (mixes == 0).float().mean() < 0.45  # 3/8, since all three are never dropped
    torch.testing.assert_close(mix.eval()(layers, torch.tensor([0])), torch.full((1, 3), 1 / 3))


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_has_its_rate_in_every_lane_and_keeps_the_mean(rate):
    dropped = Dropout(rate)(torch.ones(50_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_tuned_rows_train_like_the_whole_table():
    table, pieces = torch.randn(20, 3), [torch.tensor([4, 9, 4]), torch.tensor([2])]
    whole = torch.nn.Embedding.from_pretrained(table.clone(), freeze=False)
    tuned = TunedRows(table.clone(), [2, 4, 9])
    for module in (whole, tuned):
        optimizer = torch.optim.AdamW(module.parameters(), lr=0.1, weight_decay=0)
        for batch in pieces * 3:
            optimizer.zero_grad()
            module(batch).sin().sum().backward()
            optimizer.step()
    torch.testing.assert_close(tuned(torch.arange(20)), whole.weight)
    merged = merge_rows(tuned.state_dict(prefix="encoder.pieces."), table)
    torch.testing.assert_close(merged, {"encoder.pieces.weight": whole.weight})


def test_precision_follows_the_hardware(monkeypatch):
    for has_bf16, expected in ((True, torch.bfloat16), (False, torch.float32)):
        monkeypatch.setattr(
            torch.cpu, "get_capabilities", lambda has=has_bf16: {"avx512_bf16": has}
        )
        assert choose_precision(torch.device("cpu")) == expected
    for major, expected in ((7, torch.float16), (8, torch.bfloat16)):
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _, major=major: (major, 0))
        assert choose_precision(torch.device("cuda")) == expected
