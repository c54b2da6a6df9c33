import json
import subprocess
import sys

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.jobs.baseline import WordEncoder


def test_the_command_measures_compares_and_resumes(
    tmp_path, monkeypatch, fixtures, tiny_encoder, tiny_export
):
    treebank = tmp_path / "UD_English-EWT"
    treebank.mkdir()
    for split in ("train", "dev"):
        text = (fixtures / f"{split}.conllu").read_text("utf-8")
        (treebank / f"en_ewt-ud-{split}.conllu").write_text(text * 100, "utf-8")
    monkeypatch.setenv("UD_ROOT", str(tmp_path))

    def speed(*arguments):
        command = [sys.executable, "-m", "benchmarks.speed", "--scale", "0.05", "--work", tmp_path]
        command += ["--encoder", tiny_encoder, "--small", tiny_export, *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=fixtures.parent)
        assert result.returncode == 0, result.stderr
        lines = [line.split(" | ") for line in result.stdout.splitlines() if line.startswith("| ")]
        saved = json.loads((tmp_path / "cpu" / "figures.json").read_bytes())["rows"]
        return {cells[0].removeprefix("| "): cells for cells in lines}, saved

    table, first = speed("--only", "train", "short")
    for name in ("baseline-train", "train", "baseline-parse", "short"):
        assert min(first[name][key] for key in ("words", "flops", "peak_bytes")) > 0
        assert table[name][3].endswith("words/s")
    assert first["short"]["words"] == 3 * round(0.05 * 3333)
    assert "x baseline-train" in table["train"][6]

    table, second = speed("--resume", "--only", "peer")
    assert second["baseline-parse"] == first["baseline-parse"]
    assert table["peer"][3] == "skipped"
    assert "--peer DIR" in second["peer"]["skipped"]


def test_useful_flops_are_what_torch_counts_without_padding(tiny_encoder):
    encoder, sentences = WordEncoder(str(tiny_encoder)), [["She", "read", "it", "twice", "."]]
    encoder.transformer.set_attn_implementation("eager")  # the fused kernel isn't counted on a CPU
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        encoder(sentences)
    assert encoder.useful_flops(sentences) == counter.get_total_flops()
