"""Jobs on this machine, in a process of their own, so that one that is killed stops no other.

That is how Linux deals with a process that takes too much memory.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection

from robertnlp_allennlp.corpus.jobs import FileJob, Outcome, Worker, in_groups
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.guard import OUT_OF_MEMORY, prepare_process

MOST_DEATHS_IN_A_ROW = 5  # after which the fault is taken to be the model's, and not the files'
_STOPPED = 130  # the exit status of a process that was asked to stop


def run_locally(
    jobs: Iterable[FileJob], make_worker: Callable[[], Worker]
) -> Generator[Outcome, None, None]:
    pending, deaths = in_groups(jobs), 0
    while pending:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.Process(target=_serve, args=(theirs, make_worker))
        process.start()
        theirs.close()
        try:
            while pending:
                group = pending.popleft()
                ours.send(group)
                if isinstance(answer := ours.recv(), Exception):
                    raise answer
                deaths = 0
                yield from answer
            ours.send(None)
            process.join()
        except (EOFError, ConnectionError):
            process.join()
            if process.exitcode == _STOPPED:
                raise KeyboardInterrupt from None
            if len(group) > 1:  # alone, each file shows whether it was the cause
                pending.extendleft([job] for job in reversed(group))
                continue
            yield died(group[0], f"ended with status {process.exitcode}")
            if (deaths := deaths + 1) == MOST_DEATHS_IN_A_ROW:
                raise UserError(f"{deaths} files in a row ended their process; giving up") from None
        finally:
            process.terminate()
            process.join()


def died(job: FileJob, how: str) -> Outcome:
    from robertnlp_allennlp.files.scratch import remove_abandoned

    remove_abandoned(job.output.parent)
    return Outcome([f"{job.source.path}: its process {how}, most likely {OUT_OF_MEMORY}"])


def _serve(connection: Connection, make_worker: Callable[[], Worker]) -> None:
    prepare_process()
    for name in {"SIGINT", "SIGHUP"} & vars(signal).keys():  # the parent answers those
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _stop)
    logging.basicConfig(format="robertnlp: %(message)s")
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        worker = make_worker()
        while group := connection.recv():
            connection.send(worker.run(group))
    except (UserError, OSError, MemoryError) as error:
        with suppress(OSError):
            connection.send(error)
    except EOFError:
        _stop()
    finally:  # a request to stop would now interrupt Python's own exit
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _stop(*_: object) -> None:
    """Only the first request to stop counts, so that no second one cuts the cleaning up short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(_STOPPED)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
