import gzip
import json
import os
import re
import subprocess
import sys

import pytest

from robertnlp_allennlp.graphs.conllu_format import parse_conllu

FIRST, SECOND = "The ferry left the harbour at dawn.", "She washed and dried the cups."
WORDS = [text.replace(".", " .").split() for text in (FIRST, SECOND)]


def rows(forms):
    return "".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in enumerate(forms, 1)) + "\n"


INPUTS = {
    "a.txt": f"{FIRST}\n{SECOND}\n",
    "a.lines": f"{FIRST}\n\n{SECOND}\n",
    "a.words": "\n".join(map(" ".join, WORDS)),
    "a.jsonl": json.dumps({"text": FIRST}) + "\n\n" + json.dumps({"words": WORDS[1]}),
    "a.conllu": "".join(map(rows, WORDS)),
}


@pytest.fixture
def parse(robertnlp, tiny_export):
    return lambda *arguments, **options: robertnlp(
        "parse", "--model", tiny_export, *arguments, **options
    )


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in INPUTS.items():
        (tmp_path / "in" / f"{name[2:]}{name[1:]}").write_text(text)
    return tmp_path / "in"


def test_a_folder_of_every_format_is_one_valid_document(parse, corpus, validate):
    output = parse(corpus).stdout
    validate(output)
    sentences = parse_conllu(output)
    assert [sentence.forms() for sentence in sentences] == WORDS * len(INPUTS)
    assert all(each.edges == sentences[index % 2].edges for index, each in enumerate(sentences))
    assert re.fullmatch("custom [0-9a-f]{8}", sentences[0].comment("model"))


def test_files_as_windows_saves_them_give_the_same_result(parse, corpus):
    expected = parse(corpus).stdout
    for path in list(corpus.iterdir()):
        saved = "\ufeff\r\n" + path.read_text().replace("\n", "\r\n") + "\r\n \r\n"
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(saved.encode()))
        path.unlink()
    assert parse(corpus).stdout == expected


def test_stdin_to_json_lines_in_utf8_under_any_locale(parse):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = parse(
        "--output-format", "jsonl", "--input-format", "words", stdin="Zoë left", env=locale
    )
    record = json.loads(printed.stdout)
    assert [word["form"] for word in record["words"]] == ["Zoë", "left"] and printed.stderr == ""
    assert record["model"].startswith("custom ") and {
        edge["dependent"] for edge in record["edges"]
    } >= {1, 2}


def test_odd_forms_come_back_unchanged(parse, validate):
    forms = ["#", "_", "10 000", "\u200b", "<s>", "<mask>", "a|b=c", "\ufffd"]
    output = parse("--input-format", "conllu", stdin=rows(forms)).stdout
    validate(output)
    assert parse_conllu(output)[0].forms() == [*forms[:-1], "\u2370"]


def test_blank_input_gives_nothing(parse):
    assert parse(stdin=" \n\n\t\n").stdout == ""


def test_a_sentence_over_the_limit_is_named_and_written_back(parse, tmp_path):
    path = tmp_path / "long.words"
    path.write_text("We left\n" + "on " * 1000 + "\n" + "on " * 999)
    result = parse(path, check=False)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "long.words, line 2" in result.stderr and "1000 words" in result.stderr
    parsed = parse_conllu(result.stdout)
    assert [(len(each.words), bool(each.edges)) for each in parsed] == [
        (2, True),
        (1000, False),
        (999, True),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bad.txt", b"Fine.\nThe caf\xe9 shut.", "line 2: not UTF-8"),
        ("bad.jsonl", b'{"text": "Fine."}\n{"text": ', "line 2: not JSON"),
        ("bad.jsonl", b'{"text": "Fine."}\n["Fine"]', 'line 2: expected {"text"'),
        ("bad.jsonl", b'{"words": ["Fine", 3]}', "line 1: the word at index 1 is 3"),
        ("bad.conllu", b"# sent_id = 1\n1 Fine _ _ _ _ _ _ _ _\n", "line 2: expected 10 columns"),
    ],
)
def test_broken_input_gives_one_line_and_leaves_the_output_alone(
    parse, tmp_path, name, content, message
):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "out").write_text("earlier")
    result = parse(tmp_path / name, "-o", tmp_path / "out", check=False)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert f"{name}, {message}" in result.stderr
    assert (tmp_path / "out").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_the_output_never_replaces_the_input(parse, corpus):
    source = corpus / "conllu.conllu"
    (corpus.parent / "link").symlink_to(source)
    for arguments in ([source, "-o", corpus.parent / "link"], [source, "--output-dir", corpus]):
        assert "would replace an input" in parse(*arguments, check=False).stderr
    assert source.read_text() == INPUTS["a.conllu"]


def test_a_closed_pipe_ends_it_quietly(tiny_export, tmp_path):
    (tmp_path / "big.txt").write_text((FIRST + "\n\n") * 3000)
    command = [
        sys.executable,
        "-m",
        "robertnlp_allennlp",
        "parse",
        "--model",
        tiny_export,
        tmp_path,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"# newdoc id = big.txt\n"
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 141


def test_a_rerun_skips_finished_files_and_a_bad_one_stops_no_other(parse, corpus, tmp_path):
    (corpus / "bad.txt").write_bytes(b"\xe9")
    result = parse(corpus, "--output-dir", tmp_path / "out", check=False)
    outputs = sorted((tmp_path / "out").glob("*.conllu"))
    assert result.returncode == 1 and "bad.txt, line 1" in result.stderr and len(outputs) == 5
    outputs[0].write_text("finished")
    outputs[1].unlink()
    (corpus / "bad.txt").write_text(FIRST)
    parse(corpus, "--output-dir", tmp_path / "out")
    assert (
        outputs[0].read_text() == "finished" and len(list((tmp_path / "out").glob("*.conllu"))) == 6
    )


def test_ray_gives_the_same_files_though_a_worker_is_killed(parse, tiny_export, corpus, tmp_path):
    """One input is a pipe. The worker that opens it is killed, and its successor gets the text."""
    import psutil

    parse(corpus, "--output-dir", tmp_path / "here")
    pipe = tmp_path / "late.txt"
    os.mkfifo(pipe)
    command = [sys.executable, "-m", "robertnlp_allennlp", "parse", "--model", tiny_export, corpus]
    command += [pipe, "--output-dir", tmp_path / "ray", "--ray", "local"]
    with psutil.Popen(command, stderr=subprocess.PIPE) as process:
        with pipe.open("w"):  # returns once a worker reads
            (worker,) = [each for each in process.children(recursive=True) if reads(each, pipe)]
            sockets = [
                s for each in process.children(recursive=True) for s in each.net_connections()
            ]
            listening = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
            (tmp_path / "text").write_text(INPUTS["a.txt"])
            (tmp_path / "text").replace(pipe)
            worker.kill()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    expected = {path.name: path.read_text() for path in (tmp_path / "here").glob("*.conllu")}
    expected["late.conllu"] = expected["txt.conllu"].replace("txt.txt", "late.txt")
    assert {path.name: path.read_text() for path in (tmp_path / "ray").glob("*.conllu")} == expected


def reads(process, path):
    folder = f"/proc/{process.pid}/fd"
    return any(os.path.realpath(f"{folder}/{name}") == str(path) for name in os.listdir(folder))


@pytest.mark.parametrize("redirection", [">&-", "<&-", ">/dev/full"])
def test_a_closed_or_full_standard_stream_gives_one_line(tiny_export, redirection):
    command = [sys.executable, "-m", "robertnlp_allennlp", "parse", "--model", tiny_export]
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command]
    result = subprocess.run(shell, input=FIRST, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
