"""Puts a training run together, and writes its archive."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Any, Dict, Optional

from allennlp.commands.train import TrainModel
from allennlp.common import Lazy
from allennlp.data import DataLoader, DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp.nn.parallel import DdpAccelerator
from allennlp.training import Trainer

from robertnlp_allennlp.model.layout import ARCHIVE, MODEL_TYPE
from robertnlp_allennlp.plugin.data_loader import GoldLoader
from robertnlp_allennlp.plugin.dataset_reader import by_style
from robertnlp_allennlp.training.allocator import keep_freed_memory


@TrainModel.register(MODEL_TYPE, constructor="from_parts")
class EnhancedUDTraining(TrainModel):
    """Unlike the stock loop, it shows the model its treebanks, from which it learns its labels."""

    @classmethod
    def from_parts(
        cls,
        serialization_dir: str,
        local_rank: int,
        dataset_reader: DatasetReader,
        train_data_path: Any,
        model: Lazy[Model],
        data_loader: Lazy[DataLoader],
        trainer: Lazy[Trainer],
        validation_data_path: Any = None,
        ddp_accelerator: Optional[DdpAccelerator] = None,
    ) -> "EnhancedUDTraining":
        steps = data_loader.construct(reader=dataset_reader, data_path=train_data_path)
        treebanks = by_style(steps.iter_instances())
        gold = None
        if validation_data_path:
            gold = GoldLoader(dataset_reader, validation_data_path, list(treebanks))
        built = model.construct(vocab=Vocabulary.empty(), treebanks=treebanks)
        steps.prepare(built)
        if gold:
            gold.treebanks = built.reference(gold.treebanks)
        gc.freeze()  # the corpus stays, and the collector needn't walk it again and again
        atexit.register(gc.unfreeze)  # or Triton reports its frozen objects as leaks
        return cls(
            serialization_dir,
            built,
            trainer.construct(
                serialization_dir=serialization_dir,
                model=built,
                data_loader=steps,
                validation_data_loader=gold,
                local_rank=local_rank,
                ddp_accelerator=ddp_accelerator,
            ),
        )

    def run(self) -> Dict[str, Any]:
        """The archive holds the best finished epoch, also when training is interrupted."""
        trainer, run = self.trainer, Path(self.serialization_dir)
        keep_freed_memory()
        try:
            metrics = trainer.train()
            if trainer._primary and trainer._validation_data_loader:
                metrics |= self.model.finish(trainer._validation_data_loader.treebanks)
            return metrics
        finally:
            if trainer._primary and trainer.restore_best():
                self.model.write_archive(run)
                print(f"saved {run / ARCHIVE}", file=sys.stderr)
