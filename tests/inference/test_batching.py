import threading
import time

import pytest
import torch

from robertnlp_allennlp import Parser
from robertnlp_allennlp.inference.backend import reporting_memory
from robertnlp_allennlp.inference.batching import (
    MOST_LOAD,
    Batch,
    Budget,
    plan_batches,
    run_batches,
)
from robertnlp_allennlp.inference.inputs import MOST_PIECES, SENTENCE_WINDOW
from robertnlp_allennlp.inference.torch_backend import budget_for
from robertnlp_allennlp.network.biaffine import Biaffine


def test_a_batch_that_runs_out_of_memory_is_done_in_halves():
    done = []

    def work(items):
        with reporting_memory():
            if len(items) > 2 or 9 in items:
                torch.empty(1 << 60, dtype=torch.uint8)
        done.extend(items)

    run_batches(work, [Batch([0, 1, 2, 3, 4], 1), Batch([5], 1)], threads=2)
    assert sorted(done) == [0, 1, 2, 3, 4, 5]
    with pytest.raises(MemoryError):
        run_batches(work, [Batch([8, 9], 1)], threads=1)


def test_heavy_batches_do_not_run_side_by_side():
    running, seen, lock = set(), [], threading.Lock()

    def work(items):
        with lock:
            running.update(items)
            seen.append(set(running))
        time.sleep(0.01)
        with lock:
            running.difference_update(items)

    loads = [2 * MOST_LOAD, MOST_LOAD / 2 + 1, MOST_LOAD / 2 + 1, *[2] * 30]
    run_batches(work, [Batch([index], load) for index, load in enumerate(loads)], threads=16)
    assert len(seen) == len(loads)
    assert all(len(each) == 1 or sum(loads[index] for index in each) <= MOST_LOAD for each in seen)


@pytest.mark.parametrize(("edges", "side_by_side"), [(True, 1), (False, 4)])
def test_long_sentences_run_side_by_side_unless_their_edges_are_scored(edges, side_by_side):
    [batch] = plan_batches([640], [500], Budget(512, 20_000), edges=edges)
    assert MOST_LOAD // batch.load == side_by_side


@pytest.mark.parametrize("pieces", [190, 191, 400, 2000])
def test_overlapping_rows_are_short_and_waste_little(pieces):
    inputs = Parser.load("en").pipeline.scorer.inputs
    grid = inputs.for_sentences([inputs.split(["a"] * pieces)], [0]).grid
    assert grid.shape[1] <= SENTENCE_WINDOW and grid.size <= 1.4 * pieces
    assert (len(grid) == 1) == (pieces == 190)


@pytest.mark.parametrize(("width", "classes"), [(1024, 60), (1024, 300), (128, 60)])
def test_a_gpu_batch_of_a_wide_biaffine_stays_within_a_gigabyte(width, classes):
    """The tensors are traced on the meta device, which needs no GPU."""
    with torch.device("meta"):
        biaffine = Biaffine(input_width=8, width=width, classes=classes, dropout=0)
        budget = budget_for(biaffine, torch.bfloat16, torch.device("cuda"))
        for words in (5, 20, 100):
            rows = len(plan_batches([words] * 9999, [words] * 9999, budget)[0].items)
            vectors = torch.empty(rows * words + 1, 8)
            paired = biaffine.pairing(biaffine.as_dependent(vectors))
            logits = biaffine(vectors, torch.zeros(rows, words + 1, dtype=torch.long))
            assert 1 << 26 < 2 * 2 * paired.numel() + 10 * logits.numel() <= 1 << 30


def test_a_sentence_of_too_many_pieces_keeps_the_ends_of_every_word(tiny_export):
    inputs = Parser.load(tiny_export).pipeline.scorer.inputs
    forms = ["The", *["0123456789" * 5] * 500]
    whole, cut = inputs.split(forms[:2]), inputs.split(forms)
    assert MOST_PIECES - 500 < sum(map(len, cut)) <= MOST_PIECES
    assert cut[0] == whole[0] and (cut[1][0], cut[1][-1]) == (whole[1][0], whole[1][-1])
