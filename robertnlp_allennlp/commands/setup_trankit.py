"""Make a virtual environment for Trankit, and print the path of its interpreter."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.guard import run_guarded

# Trankit's own metadata asks for a PyTorch from 2023 and for any transformers, so it is ignored.
TRANKIT = "trankit==1.1.2"
DEPENDENCIES = (
    "torch==2.13.0",
    "transformers==4.48.3",
    "adapters==1.1.1",
    "langid==1.1.6",
    "protobuf",
    "sentencepiece",
    "six",
)
MARKER = ".robertnlp-trankit"


def set_up(folder: Path) -> Path:
    """Install into a new folder, or finish an earlier installation there."""
    folder = folder.absolute()
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UserError(f"{folder}: not empty; Trankit needs a new folder of its own")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    install = [str(python), "-I", "-m", "pip", "install", "--no-warn-conflicts"]
    for command in (
        [sys.executable, "-m", "venv", str(folder)],
        [*install, *DEPENDENCIES],
        [*install, "--no-deps", TRANKIT],
        [str(python), "-I", "-c", "import trankit"],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode != 0:
            raise UserError(f"this step failed: {shlex.join(command)}")
    return python


def main() -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the environment")
    options = parser.parse_args()
    return run_guarded("setup_trankit", lambda: print(set_up(options.folder)))


if __name__ == "__main__":
    sys.exit(main())
