"""Models that are named by a package, by a URL or on the hub, and what `info` says of them."""

import hashlib
import json
import shutil
from itertools import groupby

import pytest
from loopback import serving

from robertnlp_allennlp import Parser, UserError

SWEDISH = "Färjan lämnade hamnen tidigt på morgonen, och de flesta resenärerna sov fortfarande."


@pytest.fixture
def installed(tiny_export, tmp_path):
    """The variables of a process in which the tiny model is installed as a Swedish package."""
    package = shutil.copytree(tiny_export, tmp_path / "site" / "tiny_swedish")
    (package / "__init__.py").write_text("raise SystemExit('a model is not imported')")
    header = json.loads((package / "model.json").read_text())
    header["card"] |= {"name": "Tiny", "version": "1.2", "licence": "CC0"}
    header["inventory"]["styles"] = ["Swedish-Tiny"]
    (package / "model.json").write_text(json.dumps(header | {"languages": ["sv"]}))
    (metadata := tmp_path / "site" / "tiny_swedish-1.2.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: tiny_swedish\nVersion: 1.2\n")
    (metadata / "entry_points.txt").write_text("[robertnlp.models]\nswedish = tiny_swedish\n")
    return {"PYTHONPATH": str(tmp_path / "site")}


def test_an_installed_model_has_a_name_and_takes_its_language(robertnlp, installed, validate):
    named = robertnlp("parse", "--model", "swedish", stdin="We left.", env=installed)
    assert "# model = Tiny 1.2\n" in named.stdout
    records = json.dumps([{"text": text} for text in ("We left.", SWEDISH, "They stayed.")])
    lines = robertnlp("parse", "--output-format", "jsonl", stdin=records, env=installed).stdout
    found = [
        (each["language"], each["model"].split()[0]) for each in map(json.loads, lines.splitlines())
    ]
    assert [key for key, _ in groupby(found)] == [
        ("en", "English-EWT"),
        ("sv", "Tiny"),
        ("en", "English-EWT"),
    ]


def test_info_lists_the_installed_models_and_describes_one(robertnlp, installed, tiny_archive):
    english, swedish = robertnlp("info", env=installed).stdout.split("\n\n")
    assert "UD English-EWT, 2.8, CC BY-SA 4.0" in english and "ELAS" in english
    assert "Swedish (sv)" in swedish and "CC0" in swedish
    (record,) = json.loads(robertnlp("info", tiny_archive, "--json").stdout)
    assert [source["name"] for source in record["sources"]] == ["train.conllu", "encoder"]
    assert (
        record["dev_scores"]["default"]["ELAS"] > 90
        and "weights.safetensors" in record["checksums"]
    )


def test_a_mistyped_path_is_not_looked_for_on_the_hub():
    with pytest.raises(UserError, match="runs/tpyo: no such model; .*hf:OWNER/NAME"):
        Parser.load("runs/tpyo")


def test_a_url_is_fetched_once_and_again_if_its_copy_is_damaged(
    tiny_archive, tmp_path, monkeypatch
):
    monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path))
    with serving(lambda path: tiny_archive.read_bytes() if "model" in path else b"<p>") as server:
        for expected in (1, 1, 2):
            if expected == 2:
                (copy,) = tmp_path.glob("downloads/*.gz")
                copy.write_bytes(b"damaged")
            assert Parser.load(f"{server.url}/model.tar.gz").parse_words(["Go"]).edges
            assert len(server.requested) == expected
        with pytest.raises(UserError, match=f"^{server.url}/login: not a model archive"):
            Parser.load(f"{server.url}/login?token=secret")
    assert len(list(tmp_path.glob("downloads/*.gz"))) == 1


def test_a_model_on_the_hub_is_fetched_and_kept(robertnlp, tiny_export, tmp_path):
    paths = (path for path in tiny_export.rglob("*") if path.is_file())
    files = {path.relative_to(tiny_export).as_posix(): path.read_bytes() for path in paths}
    files["train.py"], commit = b"unwanted", "a" * 40

    def hub(path):
        if "/resolve/" in path:
            content = files[path.partition(f"{commit}/")[2].partition("?")[0]]
            return (
                200,
                content,
                {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content).hexdigest()},
            )
        if "/tree/" in path:
            listing = [
                {
                    "type": "file",
                    "path": name,
                    "size": len(content),
                    "oid": hashlib.sha1(content).hexdigest(),
                }
                for name, content in files.items()
            ]
        else:
            listing = {
                "id": "maker/tiny",
                "sha": commit,
                "siblings": [{"rfilename": name} for name in files],
            }
        return json.dumps(listing).encode()

    command = ["parse", "--model", "hf:maker/tiny"]
    variables = {"HF_HOME": str(tmp_path / "hub"), "ROBERTNLP_CACHE": str(tmp_path / "cache")}
    with serving(hub) as server:
        variables |= {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0"}
        online = robertnlp(*command, stdin="We left.", env=variables).stdout
    assert online == robertnlp("parse", "--model", tiny_export, stdin="We left.").stdout
    assert all("maker/tiny" in path and "train.py" not in path for path in server.requested)
    assert not any("torch" in headers["User-Agent"] for headers in server.headers)
    offline = variables | {"HF_HUB_OFFLINE": "1"}
    assert robertnlp(*command, stdin="We left.", env=offline).stdout == online
