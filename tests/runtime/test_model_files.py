import io
import json
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.runtime.ensemble import Ensemble
from robertnlp_allennlp.runtime.trimming import trim_vocabulary

WORDS = ["The", "ferry", "left", "at", "noon", "."]


def repacked(source, target, changes):
    """A copy of an archive with some entries replaced, or with a link where the content is None."""
    with tarfile.open(source) as old, tarfile.open(target, "w:gz", compresslevel=0) as new:
        for name, content in (
            {each.name: old.extractfile(each).read() for each in old} | changes
        ).items():
            entry = tarfile.TarInfo(name)
            if content is None:
                entry.type, entry.linkname = tarfile.SYMTYPE, ".."
            entry.size = len(content or b"")
            new.addfile(entry, io.BytesIO(content or b""))
    return target


def test_an_archive_holds_only_json_and_safetensors(tiny_archive):
    with tarfile.open(tiny_archive) as archive:
        assert {name.rpartition(".")[2] for name in archive.getnames()} == {"json", "safetensors"}
        assert json.load(archive.extractfile("model.json"))["format_version"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"../escaped": b"x"}, "leaves the archive"),
        ({"link": None}, "is a link"),
        ({"config.json": b'{"model": {"type": "os.system"}}'}, "of type 'os.system'"),
        ({"config.json": b'{"model": importstr "config.json"}'}, "not a robertnlp model"),
        ({"weights.safetensors": b"\x80\x04cos\nsystem\n."}, "not a robertnlp model"),
        ({"model.json": b'{"format_version": 99}'}, "format version 99.*upgrade"),
    ],
)
def test_a_bad_archive_is_refused(tiny_archive, tmp_path, monkeypatch, changes, message):
    monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=message):
        Parser.load(repacked(tiny_archive, tmp_path / "bad.tar.gz", changes))
    assert not list(tmp_path.rglob("escaped"))


def test_a_missing_weight_is_no_silent_zero(tiny_archive, tmp_path):
    from safetensors.numpy import load, save

    with tarfile.open(tiny_archive) as archive:
        weights = load(archive.extractfile("weights.safetensors").read())
    del weights["root"]
    changes = {"weights.safetensors": save(weights)}
    with pytest.raises(UserError, match="Missing key.*root"):
        Parser.load(repacked(tiny_archive, tmp_path / "bad.tar.gz", changes))


def test_a_replaced_archive_is_unpacked_again(tiny_archive, tmp_path):
    copy = shutil.copy(tiny_archive, tmp_path / "model.tar.gz")
    assert Parser.load(copy).name == "custom"
    copy.write_bytes(tiny_archive.read_bytes()[:5000])
    with pytest.raises(UserError, match="cut short"):
        Parser.load(copy)


def test_an_archive_loads_where_the_cache_cant_be_made(tiny_archive, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path / "file"))
    assert Parser.load(tiny_archive).parse_words(WORDS).edges


@pytest.mark.parametrize(
    ("model", "unwanted"),
    [
        ("tiny_export", "torch transformers allennlp sklearn"),
        ("tiny_archive", "transformers allennlp"),
    ],
)
def test_parsing_imports_no_more_than_it_needs(model, unwanted, request, fixtures):
    code = (
        "import sys; from robertnlp_allennlp.commands.main import main; main(); print(*sys.modules)"
    )
    arguments = ["parse", "--model", request.getfixturevalue(model), fixtures / "dev.conllu"]
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    assert "0:root" in printed
    assert not set(unwanted.split()) & set(printed.splitlines()[-1].split())


def test_an_export_agrees_with_its_archive(tiny_archive, tiny_export, fixtures):
    gold = list(read_conllu(fixtures / "train.conllu"))
    trained, exported = (
        list(Parser.load(m).parse_sentences(gold)) for m in (tiny_archive, tiny_export)
    )
    assert all(counts.f1 > 99 for counts in score(trained, exported).values())
    assert not any(b".py" in graph.read_bytes() for graph in tiny_export.glob("*.onnx"))


def test_a_trimmed_vocabulary_splits_its_words_as_before_and_any_other_somehow(tiny_archive):
    full = Parser.load(tiny_archive).pipeline.scorer.inputs.wordpieces
    trimmed, old_ids = trim_vocabulary(full, WORDS, size=0)
    assert len(old_ids) < full.tokenizer.get_vocab_size() - 50
    assert [old_ids[piece] for piece in trimmed.special] == list(full.special)
    for word in WORDS:
        assert [old_ids[piece] for piece in trimmed.split(word).codes] == [*full.split(word).codes]
    assert trimmed.special.unknown not in trimmed.split("harbour").codes
    assert trimmed.special.unknown in trimmed.split("港").codes
    like_harbour, _ = trim_vocabulary(full, ["Harbo", "Harb", "harb"], size=0)
    size = like_harbour.tokenizer.get_vocab_size() + 1
    assert (
        "▁harbo" in trim_vocabulary(full, ["Harbo", "Harb", "harb"], size)[0].tokenizer.get_vocab()
    )


def test_an_ensemble_averages_by_label_name(tiny_archive):
    first, second = (Parser.load(tiny_archive).pipeline.scorer for _ in range(2))
    names = first.inventory.edges
    renamed = (*names[:3], *names[:3:-1], "only:second")  # another order, one label more, one less
    second.description = replace(
        second.description, inventory=replace(first.inventory, edges=renamed)
    )
    (own,) = first.start([WORDS], reduce=False)()["edges"]

    ensemble = Ensemble([first, second])
    (averaged,) = ensemble.start([WORDS], reduce=False)()["edges"]
    outputs = ensemble.start([WORDS])()
    np.testing.assert_allclose(np.exp(outputs["mean_arcs"]), np.exp(outputs["arcs"]), atol=1e-5)
    assert set(ensemble.inventory.edges) == {*names, *renamed}
    for column, name in enumerate(ensemble.inventory.edges):
        shares = [own[..., labels.index(name)] for labels in (names, renamed) if name in labels]
        np.testing.assert_allclose(averaged[..., column], sum(shares) / 2, atol=1e-6)


def test_an_ensemble_may_list_another_but_not_itself(tiny_export, tmp_path):
    (tmp_path / "inner.json").write_text(json.dumps({"members": [str(tiny_export)] * 2}))
    (tmp_path / "outer.json").write_text(json.dumps({"members": ["inner.json", str(tiny_export)]}))
    alone, nested = Parser.load(tiny_export), Parser.load(tmp_path / "outer.json")
    assert nested.name.count("+") == 2
    assert nested.parse_words(WORDS * 30) == alone.parse_words(WORDS * 30)
    (tmp_path / "inner.json").write_text(json.dumps({"members": ["outer.json"]}))
    with pytest.raises(UserError, match="contains itself"):
        Parser.load(tmp_path / "outer.json")


def test_an_ensemble_file_mixes_kinds_moves_and_has_its_own_transducer(
    robertnlp, tiny_archive, tiny_export, fixtures, tmp_path
):
    home = tmp_path / "home"
    members = [
        shutil.copytree(tiny_export, home / "a"),
        shutil.copy(tiny_archive, home / "b.tar.gz"),
    ]
    other = tmp_path / "other.conllu"
    other.write_text((fixtures / "train.conllu").read_text().replace(":obl:at", ":obl:upon"))
    robertnlp("ensemble", *members, "-o", home / "both.json", "--treebank", other, other)
    parser = Parser.load(home.rename(tmp_path / "moved") / "both.json")
    (sentence,) = parser("The ferry left the harbour at dawn.")
    assert parser.name == "custom+custom"
    assert "obl:upon" in [edge.label for edge in sentence.edges]
