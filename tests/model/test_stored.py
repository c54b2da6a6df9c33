import io
import json
import shutil
import subprocess
import sys
import tarfile

import pytest

from robertnlp_allennlp import Parser, UserError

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
        assert json.load(archive.extractfile("model.json"))["format_version"] == 2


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
    with tarfile.open(tiny_archive) as archive:
        header = json.load(archive.extractfile("model.json"))
    del header["checksums"]["weights.safetensors"]
    changes = {"weights.safetensors": save(weights), "model.json": json.dumps(header).encode()}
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


def test_an_archive_that_fails_its_crc_is_refused(fixtures, tmp_path):
    """Format 1 has no checksums of its own."""
    content = bytearray((fixtures / "format-1" / "export.tar.gz").read_bytes())
    content[-6] ^= 1
    (tmp_path / "bad.tar.gz").write_bytes(content)
    with pytest.raises(UserError, match="damaged or cut short"):
        Parser.load(tmp_path / "bad.tar.gz")


@pytest.mark.parametrize("name", ["weights.bin", "trees.onnx", "styles/0/lemmas.json"])
def test_a_file_that_fails_its_checksum_is_named(tiny_export, tmp_path, name):
    path = shutil.copytree(tiny_export, tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:-8] + b"\xff" * 8)
    with pytest.raises(UserError, match=f"{name} fails its checksum"):
        Parser.load(tmp_path / "model")
    path.unlink()
    with pytest.raises(UserError, match=f"{name} is missing"):
        Parser.load(tmp_path / "model")


@pytest.mark.parametrize("name", ["weights.bin", "model.json", "styles/0/lemmas.json"])
def test_a_damaged_cache_is_rebuilt(fixtures, tmp_path, monkeypatch, name):
    monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path))
    archive = fixtures / "format-1" / "export.tar.gz"
    expected = Parser.load(archive).parse_words(WORDS)
    (path,) = tmp_path.glob(f"archives/*/{name}")
    path.write_bytes(bytes(path.stat().st_size))
    assert Parser.load(archive).parse_words(WORDS) == expected
    path.unlink()
    assert Parser.load(archive).parse_words(WORDS) == expected
