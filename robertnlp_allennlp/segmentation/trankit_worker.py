"""The script that Trankit's own interpreter runs. It imports nothing of this package.

    python -I trankit_worker.py LANGUAGE EMBEDDING CACHE cpu|gpu

`-I` keeps this folder, where `trankit.py` would hide the real Trankit, off the import path.

Each line of standard input is a text as a JSON string. Each reply is a line of standard output:
`REPLY_MARK`, then `[kind, content]` in JSON. The kinds are

    download    the folder of a missing pipeline; the next line of input says that it is there
    ready       the pipeline has loaded
    sentences   for each sentence, `[start, end, words]` for each token
    unreadable  why Trankit failed on this text; it can go on with others
    error       why the worker ends
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

REPLY_MARK = "robertnlp-trankit "


class SetupError(Exception):
    """A failure whose message already tells the user what to mend."""


class Channel:
    """The pipes to the parent. Whatever else the process prints goes to standard error."""

    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(2, 1)
        self._texts: SimpleQueue[str] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """The input closes when the parent ends, however it ends: stop even in mid-work."""
        for line in os.fdopen(os.dup(0), encoding="ascii"):
            self._texts.put(line)
        os._exit(0)

    def receive(self) -> str:
        return json.loads(self._texts.get())

    def reply(self, kind: str, content: object = None) -> None:
        print(f"\n{REPLY_MARK}{json.dumps([kind, content])}", file=self._replies, flush=True)


def describe(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def check_name(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise SetupError(f"Trankit has no {kind} {name!r}; choose from {', '.join(known)}")


def load_pipeline(channel: Channel, *, language: str, embedding: str, cache: str, gpu: bool) -> Any:
    try:
        import trankit  # type: ignore[import-not-found]
    except Exception as error:  # beside the wrong transformers, not only an ImportError
        raise SetupError(
            f"{sys.executable} can't import Trankit ({describe(error)}); make an environment "
            "with `python -m robertnlp_allennlp.commands.setup_trankit FOLDER`"
        ) from None

    custom = language.startswith("customized")
    check_name("embedding", embedding, trankit.supported_embeddings)
    if not custom:
        check_name("language", language, trankit.supported_langs)
    folder = Path(cache, embedding)
    marker = folder / language / f"{language}.downloaded"
    if not marker.exists():
        if custom:  # Trankit would ask its server for it
            raise SetupError(f"no custom Trankit pipeline: {marker} is missing")
        channel.reply("download", str(marker.parent))  # Trankit would ask a server that is gone
        channel.receive()

    # Trankit takes a working directory's subfolder that has the embedding's name for the encoder.
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(cache if (folder / "config.json").exists() else folder)
    try:
        pipeline = trankit.Pipeline(language, cache_dir=cache, gpu=gpu, embedding=embedding)
        pipeline.tokenize("A test.")  # so that a broken setup isn't later blamed on a text
    except Exception as error:
        raise SetupError(
            f"Trankit could not load {marker.parent} or its encoder ({describe(error)})"
        ) from None
    return pipeline


def serve(channel: Channel, pipeline: Any) -> None:
    channel.reply("ready")
    while True:
        text = channel.receive()
        try:
            sentences = pipeline.tokenize(text)["sentences"]
        except (AssertionError, LookupError, ValueError) as error:  # as for a very long token
            channel.reply("unreadable", describe(error))
        else:
            spans = [[token_span(token) for token in each["tokens"]] for each in sentences]
            channel.reply("sentences", spans)


def token_span(token: dict[str, Any]) -> list[Any]:
    return [*token["dspan"], [word["text"] for word in token.get("expanded", ())]]


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is the parent's decision
    language, embedding, cache, device = sys.argv[1:]
    channel = Channel()
    try:
        pipeline = load_pipeline(
            channel, language=language, embedding=embedding, cache=cache, gpu=device == "gpu"
        )
        serve(channel, pipeline)
    except SetupError as error:
        channel.reply("error", str(error))
    except Exception as error:
        channel.reply("error", f"Trankit failed ({describe(error)})")


if __name__ == "__main__":
    main()
