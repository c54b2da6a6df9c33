"""Runs an exported network in ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import onnxruntime

from robertnlp_allennlp.runtime.batching import Budget, Pending
from robertnlp_allennlp.runtime.inputs import Arrays
from robertnlp_allennlp.runtime.model import reduced
from robertnlp_allennlp.runtime.model_files import GRAPHS

LONG_SENTENCE = 300  # words; the scores of many such sentences at once would take gigabytes
MOST_THREADS = 16  # one Python thread can't decode for more


@cache
def _register_arena() -> None:
    """One pool of scratch memory for all graphs. Each would otherwise keep its own peak."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


class OnnxBackend:
    """Each thread runs whole batches, which scales better than splitting every operator.

    ONNX Runtime releases the interpreter's lock, so decoding overlaps with all of them.
    """

    budget = Budget(pieces=512, pairs=20_000)

    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads = threads or min(cores or 1, MOST_THREADS)
        self.lookahead = 2 * threads if threads > 1 else 0
        self._pool = ThreadPoolExecutor(threads)
        self._one_at_a_time = ThreadPoolExecutor(1)
        _register_arena()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # no two batches have one shape
        options.log_severity_level = 4  # errors are raised as well
        self._sessions = {
            method: onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])
            for method, name in GRAPHS.items()
        }

    def parse(self, inputs: Arrays, *, reduce: bool) -> Pending[Arrays]:
        is_long = inputs["nodes"].shape[1] > LONG_SENTENCE
        pool = self._one_at_a_time if is_long else self._pool
        return pool.submit(self._run, "parse", inputs, reduce).result

    def segment(self, inputs: Arrays) -> Pending[Arrays]:
        return self._pool.submit(self._run, "segment", inputs, False).result

    def _run(self, method: str, inputs: Arrays, reduce: bool) -> Arrays:
        session = self._sessions[method]
        names = [output.name for output in session.get_outputs()]
        outputs = dict(zip(names, session.run(names, inputs), strict=True))
        return reduced(outputs) if reduce else outputs
