"""Jobs of many files, through the real command."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from robertnlp_allennlp import Parser
from robertnlp_allennlp.corpus.folders import find_inputs
from robertnlp_allennlp.corpus.jobs import Worker, in_groups, plan_jobs
from robertnlp_allennlp.corpus.ray_workers import worker_device
from robertnlp_allennlp.corpus.readers import ReadOptions
from robertnlp_allennlp.corpus.writers import FileOptions
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.onnx_backend import OnnxBackend

TEXT = "The ferry left the harbour at dawn."


@pytest.fixture
def job(robertnlp, tiny_export, tmp_path):
    """Parses the folder `in`, which starts with one file, into `out`."""
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text(TEXT)

    def run(*arguments, model=tiny_export, **options):
        command = ["parse", "in", "--output-dir", "out", "--model", model, *arguments]
        return robertnlp(*command, cwd=tmp_path, **options)

    return run


def test_a_file_that_the_job_did_not_write_is_replaced_only_on_request(job, tmp_path):
    (tmp_path / "in" / "b.txt").write_text(TEXT)
    (tmp_path / "out").mkdir()
    (gold := tmp_path / "out" / "a.conllu").write_text("gold")
    result = job(check=False)
    assert result.returncode == 1 and "a.conllu: exists, and this job did not" in result.stderr
    assert gold.read_text() == "gold" and TEXT in (tmp_path / "out" / "b.conllu").read_text()
    job("--overwrite")
    assert TEXT in gold.read_text()

    gold.write_text("corrected")
    assert "kept, though it has been edited" in job().stderr
    result = job("--preset", "paper", check=False)
    assert result.returncode == 1 and gold.read_text() == "corrected"


def test_a_rerun_redoes_what_differs_and_nothing_else(job, tiny_export, tmp_path):
    source, output = tmp_path / "in" / "a.txt", tmp_path / "out" / "a.conllu"

    def is_redone(*arguments, **options):
        before = output.stat().st_ino, output.stat().st_mtime_ns
        job(*arguments, **options)
        return before != (output.stat().st_ino, output.stat().st_mtime_ns)

    job()
    source.touch()
    assert not is_redone("--threads", "1", model=shutil.copytree(tiny_export, tmp_path / "moved"))
    assert "no such model" in job(model="absent", check=False).stderr
    assert is_redone(model="en") and "English-EWT" in output.read_text()
    assert is_redone() and is_redone("--set", "morphology=false")
    source.write_text("She dried the cups.")
    os.utime(source, (0, 0))
    assert is_redone("--set", "morphology=false") and "cups" in output.read_text()


def test_a_rerun_reports_what_the_first_run_did(job, tmp_path):
    (tmp_path / "in" / "long.words").write_text("on " * 1000)
    first, second = job(check=False), job(check=False)
    assert (first.returncode, first.stderr) == (second.returncode, second.stderr)
    assert first.returncode == 1 and "long.words, line 1: not parsed" in first.stderr


def test_one_output_in_the_inputs_folder_works_twice(job, robertnlp, tiny_export, tmp_path):
    for name in ("out.conllu", "out.jsonl"):
        command = ["parse", "in", "-o", f"in/{name}", "--model", tiny_export]
        results = [
            (robertnlp(*command, cwd=tmp_path).stderr, (tmp_path / "in" / name).read_text())
            for _ in range(2)
        ]
        assert results[0] == results[1] and results[0][1].count(TEXT) > 0
        (tmp_path / "in" / name).write_text("1\tGold" + "\t_" * 8 + "\n")
        assert "would replace an input" in robertnlp(*command, cwd=tmp_path, check=False).stderr
        (tmp_path / "in" / name).unlink()


def test_what_is_skipped_in_a_folder_is_counted(job, tmp_path):
    for name in ("a.pdf", "b.png", ".hidden.txt", "counts.csv"):
        (tmp_path / "in" / name).write_text("a,b\n")
    (tmp_path / "in" / "loop").symlink_to(tmp_path)
    (tmp_path / "in" / "gone.txt").symlink_to("absent")
    lines = job().stderr.splitlines()
    assert [line.partition("skipped ")[2].split(" (")[0].split(":")[0] for line in lines] == [
        "1 as broken links, pipes or devices",
        "1 as hidden",
        "1 as links to folders",
        "1 as tables without a column of text",
        "2 for their extension",
    ]
    assert lines[-1].endswith("a.pdf, b.png")


def heed_hang_ups():
    """Under `nohup`, the command would rightly ignore them, and a test would wait for ever."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@contextmanager
def waiting_on_a_pipe(tmp_path, model, *arguments):
    """A command that has begun its output, and waits for the rest of its first input."""
    os.mkfifo(tmp_path / "pipe.txt")
    command = [sys.executable, "-m", "robertnlp_allennlp", "parse", "pipe.txt", "in/a.txt"]
    command += ["--model", model, *arguments]
    with (
        psutil.Popen(
            command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_hang_ups
        ) as process,
        (tmp_path / "pipe.txt").open("w"),
    ):
        assert list(tmp_path.glob("out/.partial-*"))
        yield process


@pytest.mark.parametrize("output", [("--output-dir", "out"), ("-o", "out/all.conllu")])
@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_no_scratch_file_is_left_for_good(job, tiny_export, tmp_path, output, how):
    with waiting_on_a_pipe(tmp_path, tiny_export, *output) as process:
        process.send_signal(how)
        assert process.stderr.read() == ""  # which ends when its worker has ended too
    if how == signal.SIGKILL:
        job()
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_running_commands_scratch_file_is_left_alone(job, tiny_export, tmp_path):
    with waiting_on_a_pipe(tmp_path, tiny_export, "-o", "out/all.conllu") as process:
        job()
    assert process.returncode == 0 and TEXT in (tmp_path / "out" / "all.conllu").read_text()


def test_a_file_whose_process_is_killed_stops_no_other(job, tiny_export, tmp_path):
    with waiting_on_a_pipe(tmp_path, tiny_export, "--output-dir", "out") as process:
        max(process.children(recursive=True), key=lambda each: each.memory_info().rss).kill()
        errors = process.stderr.read()
    assert process.returncode == 1 and "pipe.txt: its process ended" in errors
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [".robertnlp", "a.conllu"]


def test_a_file_that_is_refused_memory_stops_no_other(job, tiny_export, tmp_path, monkeypatch):
    (tmp_path / "in" / "0.words").write_text("on " * 500)
    run = OnnxBackend.run

    def small(backend, stage, inputs):
        if len(inputs.get("word_ends", ())) > 100:
            raise MemoryError
        return run(backend, stage, inputs)

    monkeypatch.setattr(OnnxBackend, "run", small)
    options = FileOptions(reading=ReadOptions(), output_format="conllu")
    inputs = find_inputs([str(tmp_path / "in")], options.reading, None)
    jobs = plan_jobs(inputs, tmp_path / "out", "conllu", recipe="", overwrite=False)
    worker = Worker(partial(Parser.load, tiny_export), options, os.getcwd())
    first, second = (list(outcome.problems) for outcome in worker.run(jobs))
    assert first == [f"{inputs[0].path}: out of memory"] and not second and jobs[1].output.exists()


def test_small_files_that_share_batches_come_out_as_they_do_alone(tiny_export, tmp_path):
    (folder := tmp_path / "in").mkdir()
    records = '{"id": 1, "text": "We left."}\n{"id": 2, "text": ""}\n{"id": 3, "text": "Go."}'
    contents = {"a.txt": TEXT, "b.txt": "", "c.jsonl": records, "d.jsonl": "", "e.words": "a b"}
    for name, content in contents.items():
        (folder / name).write_text(content)
    options = FileOptions(reading=ReadOptions(), output_format="conllu")
    worker = Worker(partial(Parser.load, tiny_export), options, os.getcwd())

    def results(name, grouped):
        inputs = find_inputs([str(folder)], options.reading, None)
        jobs = plan_jobs(inputs, tmp_path / name, "conllu", recipe="", overwrite=False)
        assert len(in_groups(jobs)) == 1
        outcomes = worker.run(jobs) if grouped else [worker.run([each])[0] for each in jobs]
        return outcomes, [each.output.exists() and each.output.read_text() for each in jobs]

    assert results("together", True) == results("alone", False)
    (folder / "c.jsonl").write_text(records + "\n{")
    outcomes, outputs = results("broken", True)
    assert (outcomes, outputs) == results("broken alone", False)
    assert [bool(each.problems) for each in outcomes] == [False, False, True, False, False]


def test_each_ray_worker_has_a_gpu_of_its_own_or_none():
    assert worker_device(None, runs_on_gpu=True, cluster_gpus=2) == "cuda"
    assert worker_device(None, runs_on_gpu=True, cluster_gpus=0) == "cpu"
    assert worker_device(None, runs_on_gpu=False, cluster_gpus=2) == "cpu"
    assert worker_device("cpu", runs_on_gpu=True, cluster_gpus=2) == "cpu"
    with pytest.raises(UserError, match="cpu or cuda"):
        worker_device("cuda:0", runs_on_gpu=True, cluster_gpus=2)
