"""Models that release 0.1.0 wrote open whole, and parse as they did then."""

import json
import shutil
import tarfile

import pytest

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.model.layout import checksums_of
from robertnlp_allennlp.model.stored import StoredModel


@pytest.fixture(scope="module")
def old(fixtures):
    return fixtures / "format-1"


@pytest.fixture
def export_folder(old, tmp_path):
    with tarfile.open(old / "export.tar.gz") as archive:
        archive.extractall(tmp_path / "export", filter="data")
    return tmp_path / "export"


def assert_parses_as_then(model, old):
    expected = list(read_conllu(old / "parsed.conllu"))
    parsed = Parser.load(model)("\n".join(sentence.text for sentence in expected))
    scores = score(expected, parsed)
    # Rounding differs between processors, and between a training archive and its export.
    assert all(counts.f1 > 98 for counts in scores.values()), scores
    assert any(each.empty_nodes for each in parsed) and any(
        each.multiword_tokens for each in parsed
    )


@pytest.mark.parametrize("name", ["archive.tar.gz", "export.tar.gz"])
def test_it_parses_as_it_did(old, name):
    assert StoredModel(old / name).format_version == 1
    assert_parses_as_then(old / name, old)


def test_a_folder_is_migrated_without_being_changed(old, export_folder):
    before = checksums_of(export_folder), sorted(export_folder.rglob("*"))
    assert_parses_as_then(export_folder, old)
    assert before == (checksums_of(export_folder), sorted(export_folder.rglob("*")))


def test_an_archive_can_be_exported_and_joined_with_a_new_model(robertnlp, old, tmp_path):
    robertnlp("export", old / "archive.tar.gz", tmp_path / "new")
    new, archive = StoredModel(tmp_path / "new"), StoredModel(old / "archive.tar.gz")
    assert new.format_version == 2 and new.description == archive.description
    assert new.style(0).settings == archive.style(0).settings
    assert_parses_as_then(tmp_path / "new", old)
    shutil.copy(old / "export.tar.gz", tmp_path)
    (tmp_path / "both.json").write_text(
        json.dumps({"format_version": 1, "members": ["export.tar.gz", "new"]})
    )
    assert_parses_as_then(tmp_path / "both.json", old)


def test_weights_that_end_in_zeros_are_refused(export_folder):
    content = (export_folder / "weights.bin").read_bytes()
    (export_folder / "weights.bin").write_bytes(content[:-4096] + bytes(4096))
    with pytest.raises(UserError, match="weights.bin ends in zeros"):
        Parser.load(export_folder)
