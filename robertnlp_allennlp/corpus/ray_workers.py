"""Jobs on a Ray cluster."""

import logging
import os
from collections.abc import Callable, Generator, Sequence
from typing import Any

from robertnlp_allennlp.corpus.jobs import FileJob, Outcome, Worker, in_groups
from robertnlp_allennlp.corpus.local_workers import died
from robertnlp_allennlp.errors import UserError

RETRIES = 3  # of a file whose worker dies, before that file is given up


def worker_device(device: str | None, *, runs_on_gpu: bool, cluster_gpus: float) -> str:
    """Where each worker runs. Left to choose, all those on a machine would take its first GPU."""
    if device not in (None, "cpu", "cuda"):
        raise UserError(f"Ray gives each worker its GPU, so --device is cpu or cuda, not {device}")
    return device or ("cuda" if runs_on_gpu and cluster_gpus else "cpu")


def run_on_ray(
    jobs: Sequence[FileJob],
    make_worker: Callable[..., Worker],
    *,
    address: str,
    threads: int,
    choose_device: Callable[..., str],
) -> Generator[Outcome, None, None]:
    """Ray restarts a worker that dies, and gives it its file again."""
    if address == "local":  # or else it listens to the network, for other machines to join
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    dashboard = False if address == "local" else None
    ray.init(address, logging_level=logging.ERROR, include_dashboard=dashboard)
    try:
        have = ray.cluster_resources()
        device = choose_device(cluster_gpus=have.get("GPU", 0))
        needs = {"CPU": threads, "GPU": int(device == "cuda")}
        count = min(int(have.get(kind, 0) // need) for kind, need in needs.items() if need)
        if not count:
            raise UserError(f"a worker needs {needs}, which the Ray cluster doesn't have")
        remote: Any = ray.remote(
            num_cpus=threads, num_gpus=needs["GPU"], max_restarts=-1, max_task_retries=RETRIES
        )(_Actor)
        pending = in_groups(jobs)
        idle = [
            remote.remote(make_worker, device, threads) for _ in range(min(count, len(pending)))
        ]
        running: dict[Any, tuple[Any, list[FileJob]]] = {}
        while pending or running:
            while idle and pending:
                actor, group = idle.pop(), pending.popleft()
                running[actor.run.remote(group)] = actor, group
            (finished,), _ = ray.wait(list(running))
            actor, group = running.pop(finished)
            try:
                yield from ray.get(finished)
            except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
                if getattr(error, "actor_init_failed", False):
                    raise
                if len(group) > 1:
                    pending.extend([job] for job in group)
                else:
                    yield died(group[0], f"died {RETRIES + 1} times")
            idle.append(actor)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, UserError):
            raise cause from None
        raise UserError(f"a Ray worker failed: {str(cause or error).splitlines()[0]}") from None
    finally:
        ray.shutdown()


class _Actor:
    def __init__(self, make_worker: Callable[..., Worker], device: str, threads: int) -> None:
        self._worker = make_worker(device=device, threads=threads)

    def run(self, group: list[FileJob]) -> list[Outcome]:
        return self._worker.run(group)
