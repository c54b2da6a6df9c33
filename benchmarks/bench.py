"""Runs the measured processes, and prepares the inputs and the models that they need.

Linux starts a process's peak memory at that of its parent, so this one imports nothing large.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.figures import Figures, Machine

REPOSITORY = Path(__file__).resolve().parent.parent
ROBERTNLP = (sys.executable, "-m", "robertnlp_allennlp")
BUILT_IN = "en"
TRAINING_STEPS = {"cpu": 20, "cuda": 30}
WARM_UP_STEPS = {"cpu": 1, "cuda": 3}
# Variables that would change what the training configuration means.
_UNSET = ("BASIC_TREES", "PRESET", "SEED", "START_FROM")


class Skipped(Exception):
    """This machine lacks something that a row needs."""


class Failed(Exception):
    """A process ended with an error."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that the figures depend on, besides the machine. `speed.py` describes each."""

    ud_root: str
    device: str
    scale: float
    encoder: str
    archive: str | None
    exported: str | None
    small: str
    peer: str | None
    released: str | None
    spacy: str | None
    arabic: str | None
    train_overrides: dict[str, Any]


class Bench:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings = settings
        self.folder = folder
        self.log = folder / "process.log"
        folder.mkdir(parents=True, exist_ok=True)

    def process(self, *command: object, variables: Mapping[str, str] | None = None) -> Figures:
        """The time and the peak resident memory of a whole process. Its output goes to `log`."""
        paths = filter(None, [str(REPOSITORY), os.environ.get("PYTHONPATH")])
        environment = {name: value for name, value in os.environ.items() if name not in _UNSET}
        environment["PYTHONPATH"] = os.pathsep.join(paths)
        environment["ROBERTNLP_CACHE"] = str(self.folder / "cache")
        if self.settings.device == "cpu":
            environment["CUDA_VISIBLE_DEVICES"] = ""
        environment.update(variables or {})
        start = time.perf_counter()
        with (
            self.log.open("wb") as log,
            subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
            ) as child,
        ):
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        if child.returncode:
            lines = self.log.read_text("utf-8", "replace").strip().splitlines()
            print(*lines[-20:], sep="\n", file=sys.stderr)
            raise Failed(f"exit status {child.returncode}: {''.join(lines[-1:])[:200]}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return {"seconds": seconds, "process_seconds": seconds, "peak_bytes": peak}

    def job(self, name: str, variables: Mapping[str, str] | None = None, **arguments: Any) -> Any:
        """Run a function of `benchmarks.jobs`. Its own `seconds` replace those of the process."""
        result = self.folder / "job.json"
        command = (sys.executable, "-m", "benchmarks.jobs", name)
        whole = self.process(
            *command, json.dumps(arguments, default=str), result, variables=variables
        )
        return whole | json.loads(result.read_bytes())

    def best_of(self, runs: int, measure: Callable[[], Figures]) -> Figures:
        """The quickest of a few runs, after one that fills the caches."""
        measure()
        count = max(1, round(runs * min(self.settings.scale, 1)))
        return min((measure() for _ in range(count)), key=lambda figures: figures["seconds"])

    @cached_property
    def machine(self) -> Machine:
        found = self.job("machine.describe", device=self.settings.device, scale=self.settings.scale)
        return {key: found[key] for key in Machine.__annotations__}  # type: ignore[return-value]

    @cached_property
    def inputs(self) -> Path:
        folder = self.folder / "inputs"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        names = ("ud_root", "arabic", "device", "scale")
        self.job("inputs.write", folder=folder, **{n: getattr(self.settings, n) for n in names})
        return folder

    @cached_property
    def encoder(self) -> str:
        """On a GPU it has random weights, so that none need to be fetched."""
        name, device = self.settings.encoder, self.settings.device
        if device == "cpu":
            return name
        folder = self._kept("encoder", name)
        if not folder.exists():
            scratch = self.folder / "partial"
            self.job("loading.randomize", encoder=name, folder=scratch, device=device)
            scratch.rename(folder)
        return str(folder)

    def train(self, recipe: str = "fast", release: str | None = None) -> Figures:
        """`release` is another checkout, which then runs its own job and configuration.

        Our first run of the `fast` recipe leaves the archive that stands in for a trained one.
        """
        settings, run, train = self.settings, self.folder / "training", self.inputs / "train.conllu"
        warm_up = WARM_UP_STEPS[settings.device]
        steps = warm_up + max(1, round(TRAINING_STEPS[settings.device] * settings.scale))
        variables = {"TRAIN": str(train), "DEV": str(train), "RECIPE": recipe, "EPOCHS": "1"}
        variables["ENCODER"] = self.encoder if recipe == "fast" else ""
        figures = self.job(
            "training.run",
            variables | ({"PYTHONPATH": release, "PYTHONSAFEPATH": "1"} if release else {}),
            config=Path(release or REPOSITORY, "training_configs", "custom.jsonnet"),
            folder=run,
            overrides={"data_loader.batches_per_epoch": steps} | settings.train_overrides,
            warm_up=warm_up,
        )
        is_wanted = recipe == "fast" and not release and not settings.archive
        if is_wanted and not self._own_archive.exists():
            (run / "model.tar.gz").rename(self._own_archive)
        shutil.rmtree(run)
        return figures

    @property
    def release(self) -> str:
        if not self.settings.released:
            raise Skipped("give --released, with a checkout of an earlier release")
        return self.settings.released

    @property
    def archive(self) -> str:
        if not self.settings.archive and not self._own_archive.exists():
            self.train()
        return self.settings.archive or str(self._own_archive)

    @property
    def exported(self) -> str:
        if self.settings.exported:
            return self.settings.exported
        folder = self._kept("exported", self.archive, os.path.getmtime(self.archive))
        if not folder.exists():
            self.process(*ROBERTNLP, "export", self.archive, folder)
        return str(folder)

    @property
    def small(self) -> str:
        return self.settings.small

    @property
    def _own_archive(self) -> Path:
        settings = self.settings
        key = settings.encoder, settings.scale, settings.train_overrides
        return self._kept("archive", *key).with_suffix(".tar.gz")

    def _kept(self, kind: str, *made_from: object) -> Path:
        """The place of something that later runs reuse, as long as it would be made the same."""
        return self.folder / f"{kind}-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:8]}"
