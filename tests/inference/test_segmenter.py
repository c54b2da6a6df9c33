"""The quick model goes first, and the network reads only what it leaves in doubt."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.inference.segmenter import MARGIN, WINDOW, windows_around
from robertnlp_allennlp.segmentation.boundaries import TOKEN_END
from robertnlp_allennlp.segmentation.quick import Doubt, QuickModel
from robertnlp_allennlp.segmentation.runs import find_runs
from robertnlp_allennlp.training.quick_model import fit_quick_model

PASSAGES = st.lists(st.text("ab1.é£😀\u0301", min_size=1, max_size=300), min_size=1, max_size=20)
PASSAGES = PASSAGES.map(" ".join)


def decided(windows):
    return [at for window in windows for at in range(window.decides.start, window.decides.stop)]


@given(PASSAGES)
def test_windows_decide_each_character_of_a_passage_once(passage):
    windows = windows_around(passage, 0, [Doubt(0, len(passage), 0)])
    assert all(len(window.text) <= WINDOW + MARGIN for window in windows)
    own = (w.text[w.decides.start - w.start : w.decides.stop - w.start] for w in windows)
    assert "".join(own) == passage


@given(PASSAGES, st.data())
def test_windows_hold_every_doubt(passage, data):
    letters = [at for at, character in enumerate(passage) if character != " "]
    places = sorted(data.draw(st.sets(st.sampled_from(letters), max_size=8)))
    contexts = st.sampled_from([1, 10, 20])
    windows = windows_around(passage, 0, [Doubt(at, at + 1, data.draw(contexts)) for at in places])
    assert set(places) <= set(decided(windows))
    assert decided(windows) == sorted(set(decided(windows)))
    for window in windows:
        assert passage[window.start :].startswith(window.text)
        assert window.start <= window.decides.start
        assert window.decides.stop <= window.start + len(window.text)


@given(st.lists(PASSAGES, min_size=1, max_size=3))
def test_runs_cover_the_text_and_ignore_other_passages(passages):
    none = np.zeros(1, np.uint32)
    runs = find_runs(passages, none)
    for number, passage in enumerate(passages):
        own = runs.passages == number
        spans = zip(runs.starts[own], runs.ends[own], strict=True)
        assert "".join(passage[start:end] for start, end in spans) == passage.replace(" ", "")
        assert (find_runs([passage], none).features == runs.features[own]).all()


def test_a_quick_model_learns_its_treebanks_tokens_and_survives_saving(fixtures, tmp_path):
    gold = list(read_conllu(fixtures / "train.conllu"))
    fit_quick_model(gold).save(tmp_path)
    habits = Parser.load("en").pipeline.scorer.style("default").habits
    text = "A baker waited, and the dog slept."
    (guess,) = QuickModel.load(tmp_path)([text], habits, 2)
    ends = {at + 1 for at in np.flatnonzero(guess.logits[:, TOKEN_END] > 0)}
    assert ends == {1, 7, 14, 15, 19, 23, 27, 33, 34}


@pytest.mark.parametrize("quick", [True, False])
def test_either_way_segments_the_fixtures(quick, fixtures):
    gold = list(read_conllu(fixtures / "train.conllu"))
    parser = Parser.load("en", settings={"quick_boundaries": quick})
    scores = score(gold, parser(" ".join(sentence.text for sentence in gold)))
    assert scores["Words"].f1 > 99 and scores["Sentences"].f1 > 95
