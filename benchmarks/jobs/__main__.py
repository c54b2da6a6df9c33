"""`python -m benchmarks.jobs MODULE.FUNCTION ARGUMENTS RESULT_FILE`. The last two hold JSON."""

import json
import sys
from importlib import import_module
from pathlib import Path

name, arguments, result = sys.argv[1:]
module, function = name.split(".")
figures = getattr(import_module(f"{__package__}.{module}"), function)(**json.loads(arguments))
if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
    figures["gpu_bytes"] = torch.cuda.max_memory_allocated()
Path(result).write_text(json.dumps(figures), encoding="utf-8")
