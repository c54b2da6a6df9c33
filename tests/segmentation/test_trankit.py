"""The protocol, the repairs and the errors, against a fake `trankit` in a bare environment."""

import io
import multiprocessing
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import serving
from segmentation.trankit_contract import assert_contract, passages

from robertnlp_allennlp.commands.setup_trankit import set_up
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.segmentation.spans import TokenSpan
from robertnlp_allennlp.segmentation.trankit import (
    PASSAGES_PER_CALL,
    SHORT_STRETCH,
    TrankitSegmenter,
    repair,
)


def bare_python(folder):
    venv.create(folder, symlinks=True)
    return str(folder / "bin" / "python")


@pytest.fixture(scope="module")
def hub():
    """Has the French pipelines, where Trankit's makers keep them."""
    pipeline = io.BytesIO()
    with zipfile.ZipFile(pipeline, "w") as archive:
        archive.writestr("french.tokenizer.mdl", "weights")
    wanted = r"/uonlp/trankit/resolve/main/models/v1.0.0/xlm-roberta-(base|large)/french.zip"
    with (
        serving(
            lambda path: pipeline.getvalue() if re.fullmatch(wanted, path) else (404, b"", {})
        ) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture(scope="module")
def settings(tmp_path_factory, hub):
    folder = tmp_path_factory.mktemp("a fake; trankit")
    python = bare_python(folder)
    [packages] = folder.glob("lib/*/site-packages")
    shutil.copy(Path(__file__).with_name("fake_trankit.py"), packages / "trankit.py")
    return {"python": python, "language": "french", "cache_dir": str(folder / "cache")}


@pytest.fixture(scope="module")
def segmenter(settings):
    with TrankitSegmenter(**settings) as segmenter:
        yield segmenter


def forms(passage, sentences):
    return [[passage[token.start : token.end] for token in sentence] for sentence in sentences]


def ask(segmenter, fact):
    [[[token]]] = segmenter.segment([fact])
    return token.words


def test_offsets_count_from_each_passage_and_no_sentence_crosses_one(segmenter):
    assert segmenter.segment(["😀 du thé. Oui", "Non."]) == [
        [
            [TokenSpan(0, 1), TokenSpan(2, 4, ("de", "le")), TokenSpan(5, 8), TokenSpan(8, 9)],
            [TokenSpan(10, 13)],
        ],
        [[TokenSpan(0, 3), TokenSpan(3, 4)]],
    ]
    assert segmenter.segment([]) == []


def test_many_passages_and_threads_get_their_own_answers(segmenter):
    batches = [["x" * size for size in range(n, n + 2 * PASSAGES_PER_CALL)] for n in range(1, 9)]
    with ThreadPoolExecutor(4) as pool:
        for batch, segmented in zip(batches, pool.map(segmenter.segment, batches), strict=True):
            assert segmented == [[[TokenSpan(0, len(passage))]] for passage in batch]


@given(st.lists(passages, max_size=4))
def test_any_text_keeps_the_contract(segmenter, texts):
    for passage, sentences in zip(texts, segmenter.segment(texts), strict=True):
        assert_contract(passage, sentences)


offsets = st.integers(-2, 14)
expansions = st.lists(st.text("a \t\n", max_size=3), max_size=3).map(tuple)


@given(passages, st.lists(st.lists(st.builds(TokenSpan, offsets, offsets, expansions, st.just(0)))))
def test_any_answer_is_repaired_and_a_right_one_is_kept(passage, sentences):
    repaired = repair(passage, sentences)
    assert_contract(passage, repaired)
    assert repair(passage, repaired) == repaired


@pytest.mark.parametrize(
    "form, expansion, words",
    [
        ("du", ("de", "", "le"), ("de", "le")),
        ("au", ("a\u0300 le",), ("à", "le")),
        ("du", ("de", ""), ()),
        ("du", ("d<UNK>", "le"), ()),
        ("d u", ("de", "le"), ()),
    ],
)
def test_expansions_are_repaired(form, expansion, words):
    [[token]] = repair(form, [[TokenSpan(0, len(form), expansion)]])
    assert token == TokenSpan(0, len(form), words)


def test_an_unreadable_passage_is_split_at_spaces_with_a_warning(segmenter, caplog):
    texts = ["Oui.", "Non.", "Is UNREADABLE.", "Si."]
    assert list(map(forms, texts, segmenter.segment(texts))) == [
        [["Oui", "."]],
        [["Non", "."]],
        [["Is", "UNREADABLE."]],
        [["Si", "."]],
    ]
    assert caplog.messages == ["Trankit failed on 'Is UNREADABLE.' (KeyError: 7); split at spaces"]


def test_the_rest_of_a_long_unreadable_passage_is_still_segmented(segmenter):
    passage = "du thé. " * 500 + "UNREADABLE" + " du thé." * 300
    [sentences] = segmenter.segment([passage])
    assert_contract(passage, sentences)
    expanded = sum(bool(token.words) for sentence in sentences for token in sentence)
    assert 800 - SHORT_STRETCH / len("du thé. ") <= expanded < 800


def test_nothing_is_printed_but_a_notice_of_the_first_download(settings, tmp_path, capfd, caplog):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\nprintf Welcome\nexec "{settings["python"]}" "$@"\n')
    launcher.chmod(0o755)
    for _ in range(2):
        with TrankitSegmenter(python=str(launcher), language="french", cache_dir=tmp_path) as each:
            assert ask(each, "du") == ("de", "le")
    assert capfd.readouterr() == ("", "")
    folder = tmp_path / "xlm-roberta-large"
    assert caplog.messages == [f"downloading Trankit's french pipeline into {folder}"]


@pytest.mark.parametrize("has_encoder", [False, True])
def test_the_cache_is_taken_for_the_encoder_only_if_it_holds_one(
    settings, tmp_path, monkeypatch, has_encoder
):
    monkeypatch.chdir(tmp_path)
    Path("xlm-roberta-base").mkdir()
    if has_encoder:
        Path("xlm-roberta-base/config.json").touch()
    changes = {"cache_dir": ".", "embedding": "xlm-roberta-base", "gpu": False}
    with TrankitSegmenter(**settings | changes) as segmenter:
        assert ask(segmenter, "SETTINGS") == (
            "french",
            "xlm-roberta-base",
            "False",
            f"{has_encoder}",
        )


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"python": "no/such/python"}, "no such interpreter"),
        ({"python": "false"}, "ended with exit status 1"),
        ({"language": "fr"}, "no language 'fr'; choose from french, tamil"),
        ({"embedding": "bert"}, "no embedding 'bert'"),
        ({"language": "customized-mwt"}, "customized-mwt.downloaded is missing"),
        ({"language": "tamil"}, "could not download .*tamil.zip .HTTP status 404"),
    ],
)
def test_a_bad_setup_is_one_line(settings, changes, cause):
    with pytest.raises(UserError, match=f"^.*{cause}.*$"):
        TrankitSegmenter(**settings | changes)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_gets_a_worker_of_its_own(segmenter, method):
    own = ask(segmenter, "PID")
    with multiprocessing.get_context(method).Pool(1) as pool:
        (((token,),),) = pool.apply(segmenter.segment, [["PID"]])
    assert token.words != own == ask(segmenter, "PID")


def test_missing_trankit_names_the_setup_command(settings, tmp_path):
    with pytest.raises(UserError, match="No module named 'trankit'.*setup_trankit"):
        TrankitSegmenter(**settings | {"python": bare_python(tmp_path)})


@pytest.mark.parametrize(
    "text, kind, cause",
    [
        ("DIE", UserError, "^Trankit's process ended with exit status 3.*'last words'$"),
        ("RAISE", UserError, r"^Trankit failed \(RuntimeError: out of memory\)$"),
        ("INTERRUPT", KeyboardInterrupt, None),
    ],
)
def test_a_new_worker_follows_a_failure(segmenter, text, kind, cause):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(kind, match=cause):
            segmenter.segment([text])
    finally:
        signal.signal(signal.SIGINT, previous)
    assert ask(segmenter, "du") == ("de", "le")


def test_a_worker_killed_while_idle_is_reported(segmenter):
    os.kill(int(ask(segmenter, "PID")[1]), signal.SIGKILL)
    with pytest.raises(UserError, match="ended with signal 9"):
        segmenter.segment(["long" * 100_000])


@pytest.mark.parametrize("closed", [False, True])
def test_one_worker_lives_until_closed_or_dropped(settings, closed):
    segmenter = TrankitSegmenter(**settings)
    [worker] = {int(ask(segmenter, "PID")[1]) for _ in range(2)}
    if closed:
        segmenter.close()
        segmenter.close()
    else:
        del segmenter
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_busy_worker_ends_with_a_killed_parent(settings, tmp_path):
    os.mkfifo(tmp_path / "lifeline")  # the worker holds it open for as long as it lives
    lifeline = os.open(tmp_path / "lifeline", os.O_RDONLY | os.O_NONBLOCK)
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec "{settings["python"]}" "$@" 9>"{tmp_path}/lifeline"\n')
    launcher.chmod(0o755)
    program = (
        "from robertnlp_allennlp.segmentation.trankit import TrankitSegmenter\n"
        f"TrankitSegmenter(**{settings | {'python': str(launcher)}!r}).segment(['ORPHAN'])"
    )
    parent = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2])
    assert parent.returncode == -signal.SIGKILL
    assert select.select([lifeline], [], [], 30)[0] and os.read(lifeline, 1) == b""
    os.close(lifeline)


def test_setup_leaves_other_environments_alone(tmp_path):
    bare_python(tmp_path)
    with pytest.raises(UserError, match="not empty"):
        set_up(tmp_path)
