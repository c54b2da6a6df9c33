import gzip
from collections import Counter
from statistics import mean

import pytest
from loopback import serving

from robertnlp_allennlp.corpus.treebanks import LANGUAGES, raw_text, resolve
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.training.provenance import data_source
from robertnlp_allennlp.training.splits import read_source

GRAPH = "# sent_id = 1\n1\tRain\train\tNOUN\t_\t_\t0\troot\t0:root\t_\n\n"
TREE = GRAPH.replace("0:root", "_")


def write(folder, *names, text=GRAPH):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        content = text.encode()
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return [folder / name for name in names]


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("UD_ROOT", str(tmp_path))
    return tmp_path


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback stand-in for GitHub, whose next answers have its `faults`."""

    def answer(path):
        if "README" in path:
            return b"License: CC0" if path.endswith(".txt") else (404, b"", {})
        fault = server.faults.pop(0) if server.faults else {}
        status, body = fault.get("status", 200), fault.get("body", GRAPH).encode()
        return status, body, {"Content-Length": len(body) + fault.get("missing_bytes", 0)}

    with serving(answer) as server:
        server.faults = []
        monkeypatch.delenv("UD_ROOT", raising=False)
        monkeypatch.setenv("ROBERTNLP_UD_URL", f"{server.url}/")
        monkeypatch.setattr("robertnlp_allennlp.files.downloads.FIRST_PAUSE", 0)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path))
        yield server


def test_languages_agree_with_the_papers_tables():
    assert len(LANGUAGES) == 17
    assert round(mean(language.paper_elas for language in LANGUAGES.values()), 2) == 86.97
    for language in LANGUAGES.values():
        assert Counter(language.member_treebanks(5)) == Counter(language.treebanks)
        assert language.member_treebanks(7)[:2] == language.member_treebanks(2)
    assert LANGUAGES["cs"].member_treebanks(3) == ["Czech-PDT", "Czech-CAC", "Czech-FicTree"]


def test_a_split_under_ud_root_may_be_whole_compressed_or_in_parts(root):
    folder = root / "UD_Old_Norse-Saga"
    train = write(folder, "non_saga-ud-train-a.conllu", "non_saga-ud-train-b.conllu.gz")
    dev = write(folder, "non_saga-ud-dev.conllu.gz")
    test = write(folder, "non_saga-ud-test.conllu")
    write(folder, "non_saga-ud-test.conllu.gz", "non_saga-ud-test-a.conllu", "non_saga-ud-dev.txt")
    assert resolve("ud:Old_Norse-Saga/train") == train
    assert resolve("ud:Old_Norse-Saga/dev") == dev
    assert resolve("ud:Old_Norse-Saga/test") == test


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ud:Arabic-PADT/train", "has no folder UD_Arabic-PADT"),
        ("ud:Tamil-TTB/train", "has no train split of Tamil-TTB"),
        ("ud:Tamil-TTB", "expected ud:TREEBANK/SPLIT"),
        ("ud:Tamil-TTB@latest/dev", "expected ud:TREEBANK/SPLIT or ud:TREEBANK@RELEASE/SPLIT"),
        ("ud:Tamil-TTB/validation", "expected ud:TREEBANK/SPLIT"),
    ],
)
def test_what_ud_root_lacks_is_named(root, source, message):
    write(root / "UD_Tamil-TTB", "ta_ttb-ud-dev.conllu")
    with pytest.raises(UserError, match=message):
        resolve(source)


def test_a_named_release_is_found_in_ud_root_or_beside_it(root, monkeypatch):
    old, new, own = (
        write(root / name / "UD_Tamil-TTB", "ta_ttb-ud-dev.conllu")
        for name in ("ud-2.8", "ud-treebanks-v2.16", "mine")
    )
    for folder, unnamed in (("", old), ("ud-2.8", old), ("ud-treebanks-v2.16", new)):
        monkeypatch.setenv("UD_ROOT", str(root / folder))
        assert resolve("ud:Tamil-TTB/dev") == unnamed
        assert (resolve("ud:Tamil-TTB@2.8/dev"), resolve("ud:Tamil-TTB@2.16/dev")) == (old, new)
    with pytest.raises(UserError, match="is release 2.16, and no folder beside it .* 2.1;"):
        resolve("ud:Tamil-TTB@2.1/dev")
    monkeypatch.setenv("UD_ROOT", str(root / "mine"))
    assert resolve("ud:Tamil-TTB@2.16/dev") == own


def test_files_folders_and_globs(tmp_path):
    files = write(tmp_path, "a.conllu", "b[1].conllu", "c.conllu.gz")
    write(tmp_path, "notes.txt", "._a.conllu")
    assert resolve(str(tmp_path)) == files
    assert resolve(str(files[1])) == [files[1]]
    assert resolve(str(tmp_path / "*.conllu")) == files[:2]
    with pytest.raises(UserError, match="no such file"):
        resolve(str(tmp_path / "*.conll"))
    write(tmp_path / "empty")
    with pytest.raises(UserError, match="no .conllu files"):
        resolve(str(tmp_path / "empty"))


def test_a_split_is_downloaded_once(server):
    (path,) = resolve("ud:Dutch-LassySmall/dev")
    assert path.read_text() == GRAPH
    assert resolve("ud:Dutch-LassySmall/dev") == [path]
    data = [each for each in server.requested if "README" not in each]
    assert data == ["/UD_Dutch-LassySmall/r2.8/nl_lassysmall-ud-dev.conllu"]
    assert (data_source(path).release, data_source(path).licence) == ("2.8", "CC0")


def test_each_release_is_downloaded_from_its_own_tag(server):
    sources = ["ud:Tamil-TTB/dev", "ud:Tamil-TTB@2.16/dev", "ud:Norwegian-Bokmaal@2.16/dev"]
    paths = [path for source in [*sources, "ud:Tamil-TTB@2.8/dev"] for path in resolve(source)]
    assert [each for each in server.requested if "README" not in each] == [
        "/UD_Tamil-TTB/r2.8/ta_ttb-ud-dev.conllu",
        "/UD_Tamil-TTB/r2.16/ta_ttb-ud-dev.conllu",
        "/UD_Norwegian-Bokmaal/r2.16/no_bokmaal-ud-dev.conllu",
    ]
    assert [data_source(path).release for path in paths] == ["2.8", "2.16", "2.16", "2.8"]
    with pytest.raises(UserError, match="downloaded in release 2.16"):
        resolve("ud:Elvish-Saga@2.16/dev")


def test_a_download_is_tried_again(server):
    server.faults = [{"status": 503}, {"missing_bytes": 9}]
    assert resolve("ud:Tamil-TTB/dev")[0].read_text() == GRAPH and not server.faults


def test_czech_training_data_comes_in_four_files(server):
    names = [path.name for path in resolve("ud:Czech-PDT/train")]
    assert names == [f"cs_pdt-ud-train-{part}.conllu" for part in "clmv"]
    assert server.requested[0] == "/UD_Czech-PDTC/r2.8/cs_pdt-ud-train-c.conllu"
    server.faults = [{"status": 404}]  # a mirror that has the release's own names
    assert resolve("ud:Czech-PDT/dev") and server.requested[-1].startswith("/UD_Czech-PDT/")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 404}, "HTTP status 404"),
        ({"missing_bytes": 9}, "connection failed"),
        ({"body": "<html>Log in</html>"}, "not CoNLL-U"),
    ],
)
def test_a_failed_download_leaves_no_file(server, tmp_path, fault, message):
    server.faults = [fault] * 9
    with pytest.raises(UserError, match=message):
        resolve("ud:Arabic-PADT/train")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_french_and_unknown_treebanks_are_refused_before_any_download(server):
    with pytest.raises(UserError, match="11234/1-3728"):
        resolve("ud:French-Sequoia/train", need_deps=True)
    with pytest.raises(UserError, match="not one of the shared task's"):
        resolve("ud:German-GSD/train")
    assert not server.requested
    assert resolve("ud:French-Sequoia/train")[0].exists()


def test_french_under_ud_root_needs_its_deps(root):
    train = write(root / "UD_French-Sequoia", "fr_sequoia-ud-train.conllu", text=TREE)
    dev = write(root / "UD_French-Sequoia", "fr_sequoia-ud-dev.conllu")
    with pytest.raises(UserError, match="11234/1-3728"):
        resolve("ud:French-Sequoia/train", need_deps=True)
    assert resolve("ud:French-Sequoia/train") == train
    assert resolve("ud:French-Sequoia/dev", need_deps=True) == dev


def test_raw_text_is_read_or_rebuilt(tmp_path):
    (gold,) = write(tmp_path, "a.conllu.gz", text=2 * GRAPH + "# newpar id = 2\n" + GRAPH)
    assert raw_text(gold) == "Rain Rain\n\nRain\n"
    write(tmp_path, "a.txt", text="Rain\nRain Rain\n")
    assert raw_text(gold) == "Rain\nRain Rain\n"


def test_downloads_are_named_as_in_a_release(ud_root, server):
    present = sorted(ud_root.glob("UD_*/*-ud-dev.conllu"))
    known = {f"UD_{name}" for language in LANGUAGES.values() for name in language.treebanks}
    present = [path for path in present if path.parent.name in known]
    assert present
    for path in present:
        assert resolve(f"ud:{path.parent.name}/dev")[0].name == path.name


@pytest.mark.parametrize("treebank", ["Tamil-TTB", "English-GUM"])
def test_rebuilt_text_is_the_releases_but_for_line_wrapping(ud_root, tmp_path, treebank):
    (gold,) = ud_root.glob(f"UD_{treebank}/*-ud-dev.conllu")
    (tmp_path / gold.name).symlink_to(gold)
    released, rebuilt = (
        [paragraph.split() for paragraph in raw_text(path).strip().split("\n\n")]
        for path in (gold, tmp_path / gold.name)
    )
    assert rebuilt == released


def test_a_failed_download_is_not_taken_for_a_missing_split(server):
    server.faults.append({"status": 403})
    with pytest.raises(UserError, match="ud-train.conllu.*403"):
        read_source("ud:Tamil-TTB/learn")
    server.faults.append({"status": 404})
    (sentence,) = read_source("ud:Tamil-TTB/learn")
    assert sentence.origin.file.endswith("ud-dev.conllu")
