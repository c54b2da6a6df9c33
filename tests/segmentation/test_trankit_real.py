"""Against the real Trankit, with a small pipeline trained on Tamil-TTB. See docs/trankit.md."""

import os
import subprocess
from pathlib import Path

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from segmentation.trankit_contract import as_passage, assert_contract, passages
from udtools import udeval

from robertnlp_allennlp.segmentation.trankit import TrankitSegmenter

PYTHON = os.environ.get("TRANKIT_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="TRANKIT_PYTHON is not set")


@pytest.fixture(scope="module")
def treebank(ud_root):
    return ud_root / "UD_Tamil-TTB" / "ta_ttb-ud"


@pytest.fixture(scope="module")
def segmenter(treebank, tmp_path_factory):
    cache = os.environ.get("TRANKIT_CACHE") or str(tmp_path_factory.mktemp("trankit"))
    if not Path(cache, "xlm-roberta-base/customized-mwt/customized-mwt.downloaded").exists():
        script = Path(__file__).with_name("train_trankit_pipeline.py")
        subprocess.run([PYTHON, "-I", script, treebank, cache], check=True)
    with TrankitSegmenter(
        python=PYTHON, language="customized-mwt", cache_dir=cache, embedding="xlm-roberta-base"
    ) as segmenter:
        yield segmenter


def as_conllu(passage, sentence):
    rows, count = [], 0
    for start, end, words, *_ in sentence:
        if words:
            rows.append(f"{count + 1}-{count + len(words)}\t{passage[start:end]}" + "\t_" * 8)
        for word in words or [passage[start:end]]:
            rows.append(f"{count + 1}\t{word}\t_\t_\t_\t_\t{count}\tdep\t_\t_")
            count += 1
    return "\n".join(rows) + "\n\n"


def test_tamil_is_segmented_and_expanded(segmenter, treebank, tmp_path):
    passage = as_passage(Path(f"{treebank}-dev.txt").read_text(encoding="utf-8"))
    [sentences] = segmenter.segment([passage])
    assert_contract(passage, sentences)
    system = tmp_path / "system.conllu"
    system.write_text("".join(as_conllu(passage, each) for each in sentences), encoding="utf-8")
    files = [udeval.load_conllu_file(str(path)) for path in (f"{treebank}-dev.conllu", system)]
    scores = {name: 100 * score.f1 for name, score in udeval.evaluate(*files).items()}
    print({name: round(scores[name], 2) for name in ("Tokens", "Sentences", "Words")})
    assert scores["Tokens"] > 94 and scores["Sentences"] > 90
    assert scores["Words"] > 85  # about 81 without expansion


def test_neighbours_do_not_change_a_passage(segmenter, treebank):
    gold = conllu.parse(Path(f"{treebank}-dev.conllu").read_text(encoding="utf-8"))
    texts = [as_passage(sentence.metadata["text"]) for sentence in gold[:6]]
    assert segmenter.segment(texts) == [segmenter.segment([text])[0] for text in texts]


AWKWARD = [
    "\u200b",
    "a\u200c b \ufeff c",
    "<s> <mask> ▁ ▁a",
    "ﬁ ½ ㍿ ｶﾞ ｶﾞ. ¨ ㄱㅏ",
    "👩‍👧 \0",
    "x" * 5000,
]


def test_awkward_text_keeps_the_contract(segmenter):
    for passage, sentences in zip(AWKWARD, segmenter.segment(AWKWARD), strict=True):
        assert_contract(passage, sentences)


@settings(max_examples=5)
@given(st.lists(passages, min_size=8, max_size=8))
def test_any_text_keeps_the_contract(segmenter, texts):
    for passage, sentences in zip(texts, segmenter.segment(texts), strict=True):
        assert_contract(passage, sentences)
