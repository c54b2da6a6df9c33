"""The hardware, and the best rate at which it multiplies matrices of an encoder's sizes."""

import os
import platform
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from benchmarks.figures import Machine
from robertnlp_allennlp import __version__
from robertnlp_allennlp.network.precision import PRECISIONS, choose_precision

Shape = tuple[int, int, int]  # rows, inputs and outputs
SHAPES: dict[str, list[Shape]] = {
    "cpu": [(512, 768, 3072), (2048, 768, 3072), (2048, 3072, 768)],
    "cuda": [(16_384, 1024, 4096), (16_384, 4096, 1024)],
}
FEATURES = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_bf16")


def describe(*, device: str, scale: float) -> Machine:
    seconds, shapes = min(scale, 1) * (0.5 if device == "cpu" else 0.1), SHAPES[device]
    names = ["fp32"] + ["bf16"] * (choose_precision(torch.device(device)) == torch.bfloat16)
    ceilings = {
        name: max(_torch_rate(shape, PRECISIONS[name], device, seconds) for shape in shapes)
        for name in names
    }
    packages = ["torch", "transformers"]
    if device == "cpu":
        ceilings["int8"] = max(_int8_rate(shape, seconds) for shape in shapes)
        packages.append("onnxruntime")
    versions = [f"robertnlp {__version__}", f"Python {platform.python_version()}"]
    versions += [f"{name} {version(name)}" for name in packages]
    gpu = f"{torch.cuda.get_device_name()}; " if device == "cuda" else ""
    return {"hardware": gpu + _processor(), "versions": ", ".join(versions), "ceilings": ceilings}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _processor() -> str:
    listing = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", listing)
    features = ", ".join(feature for feature in FEATURES if feature in listing.split())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{name[1] if name else platform.processor()} ({features or platform.machine()}),"
        f" cores: {_cores()}, PyTorch threads: {torch.get_num_threads()}, {memory:.0f} GiB,"
        f" {platform.system()}"
    )


def _best_rate(multiply: Callable[[], object], operations: int, seconds: float) -> float:
    multiply()
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        multiply()
        times.append(time.perf_counter() - start)
    return operations / min(times)


def _torch_rate(shape: Shape, dtype: torch.dtype, device: str, seconds: float) -> float:
    rows, inputs, outputs = shape
    left, right = (torch.randn(size, inputs).to(device, dtype) for size in (rows, outputs))
    repeats = 10 if device == "cuda" else 1  # so that waiting for the GPU costs little

    def multiply() -> float:
        for _ in range(repeats):
            product = torch.nn.functional.linear(left, right)
        return product[0, 0].item()

    return _best_rate(multiply, 2 * rows * inputs * outputs * repeats, seconds)


def _int8_rate(shape: Shape, seconds: float) -> float:
    """One product on each core at once, which is how an exported model runs."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    rows, inputs, outputs = shape
    random = np.random.default_rng(0)
    weights = random.integers(-63, 64, (inputs, outputs), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", TensorProto.UINT8, [rows, inputs])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [rows, outputs])],
        [numpy_helper.from_array(weights, "right")],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    feeds = [{"left": random.integers(0, 256, (rows, inputs), np.uint8)}] * _cores()
    with ThreadPoolExecutor(len(feeds)) as pool:
        return _best_rate(
            lambda: list(pool.map(lambda feed: session.run(None, feed), feeds)),
            2 * rows * inputs * outputs * len(feeds),
            seconds,
        )
