"""Runs an exported network in ONNX Runtime."""

import os
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from robertnlp_allennlp.inference.backend import Array, reporting_memory
from robertnlp_allennlp.inference.batching import Budget
from robertnlp_allennlp.model.layout import Stage
from robertnlp_allennlp.model.stored import StoredModel

MOST_THREADS = 16  # the interpreter can't decode for more


@cache
def _register_arena() -> None:
    """One pool of scratch memory for all graphs. Each would otherwise keep its own peak."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


class OnnxBackend:
    """Each thread runs whole batches, which scales better than splitting every operator.

    ONNX Runtime releases the interpreter's lock, so one batch is decoded while others are scored.
    """

    budget = Budget(pieces=512, pairs=20_000)
    arrays: ModuleType = np

    def __init__(self, stored: StoredModel, *, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or min(cores or 1, MOST_THREADS)
        _register_arena()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(stored.folder)
        )
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # no two batches have one shape
        options.log_severity_level = 4  # errors are raised as well
        self._sessions = {}
        for stage, graph in stored.graphs().items():
            with stored.reading(), reporting_memory():
                session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._sessions[stage] = session, [output.name for output in session.get_outputs()]

    def run(self, stage: Stage, inputs: Mapping[str, Array]) -> dict[str, Array]:
        session, names = self._sessions[stage]
        with reporting_memory():
            return dict(zip(names, session.run(names, dict(inputs)), strict=True))

    def fetch(self, array: Array) -> NDArray[Any]:
        return array
