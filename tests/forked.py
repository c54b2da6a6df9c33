"""Runs the `allennlp` command in a fork of a process that has imported its libraries already.

Those imports take most of a small run's time. Some tests still start the command from nothing.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["allennlp.commands", "sklearn.ensemble", "torch._dynamo"])
STREAMS = ("stdin", "stdout", "stderr")


def run_allennlp(command, *, input, env, cwd, **_):
    """Takes what `subprocess.run` does, for `python -m MODULE ARGUMENTS`."""
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, stream) for stream in STREAMS]
        files[0].write_text(input, "utf-8")
        process = CONTEXT.Process(target=_main, args=(command[3:], env, cwd, files))
        process.start()
        process.join()
        outputs = (file.read_text("utf-8") for file in files[1:])
        return subprocess.CompletedProcess(command, process.exitcode, *outputs)


def _main(arguments, env, cwd, files):
    from robertnlp_allennlp.plugin.cli import main

    for number, (stream, file) in enumerate(zip(STREAMS, files, strict=True)):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT), number)
        mode = "w" if number else "r"
        setattr(sys, stream, open(number, mode, 1, "utf-8", closefd=False))  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    sys.argv = ["allennlp", *arguments]
    main()
