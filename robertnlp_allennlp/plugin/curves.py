"""Loss and score curves for TensorBoard."""

import time
from pathlib import Path
from typing import Any, Dict, Optional, Union

from allennlp.training.callbacks import TrainerCallback
from allennlp.training.callbacks.log_writer import LogWriterCallback


@TrainerCallback.register("curves")
class Curves(LogWriterCallback):
    """Writes each point at once, on the training thread.

    The stock `tensorboard` callback hands points to a queue. Ctrl-C can leave that queue stuck, and
    the run then waits for it forever, with no archive written. A kill loses what it holds.
    """

    def __init__(self, serialization_dir: str, summary_interval: int = 100) -> None:
        super().__init__(serialization_dir, summary_interval, should_log_parameter_statistics=False)
        self._writers: Dict[str, Any] = {}

    def log_scalars(
        self,
        scalars: Dict[str, Union[int, float]],
        log_prefix: str = "",
        epoch: Optional[int] = None,
    ) -> None:
        from tensorboardX.event_file_writer import EventsWriter
        from tensorboardX.proto.event_pb2 import Event
        from tensorboardX.summary import scalar

        split = "validation" if log_prefix.startswith("validation") else "train"
        if split not in self._writers:
            folder = Path(self.serialization_dir, "log", split)
            folder.mkdir(parents=True, exist_ok=True)
            self._writers[split] = EventsWriter(str(folder / "events"))
        step = 1 + (self.trainer._total_batches_completed if epoch is None else epoch)
        for name, value in scalars.items():
            point = scalar(f"{log_prefix}/{name}" if log_prefix else name, value)
            self._writers[split].write_event(Event(summary=point, step=step, wall_time=time.time()))
        self._writers[split].flush()

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()
