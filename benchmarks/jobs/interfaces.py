"""Raw text through each way that users call the built-in model, and through what they might use
instead. Each clock starts when the model is loaded. Nothing of ours is imported before it is used,
so that an earlier release can stand in.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, Popen

from benchmarks.figures import Figures

CLIENTS = 32
WARM_UP = "The parser is ready."


def _timed(count_words: Callable[[list[str]], int], source: str) -> Figures:
    paragraphs = Path(source).read_text("utf-8").split("\n\n")
    count_words([WARM_UP])
    start = time.perf_counter()
    words = count_words(paragraphs)
    return {"seconds": time.perf_counter() - start, "words": words}


def _use_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def one_core(*, source: str, model: str, checkout: str | None = None) -> Figures:
    """`Parser.parse_texts`, of this version or of the one in `checkout`."""
    _use_one_core()
    sys.path[:0] = filter(None, [checkout])
    from robertnlp_allennlp import Parser

    parse = Parser.load(model, threads=1).parse_texts
    return _timed(lambda texts: sum(len(s.words) for own in parse(texts) for s in own), source)


def spacy_model(*, source: str, model: str) -> Figures:
    """Without named entities, which we don't find either."""
    _use_one_core()
    import spacy

    nlp = spacy.load(model, exclude=["ner"])
    return _timed(lambda texts: sum(map(len, nlp.pipe(texts))), source)


def spacy_component(*, source: str, model: str) -> Figures:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("robertnlp", config={"model": model})
    return _timed(lambda texts: sum(map(len, nlp.pipe(texts))), source)


def latency(*, source: str, model: str) -> Figures:
    """The median time of a call with one sentence."""
    from robertnlp_allennlp import Parser

    parser, times = Parser.load(model), []
    for text in Path(source).read_text("utf-8").splitlines():
        start = time.perf_counter()
        parser(text)
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times)}


def server(*, source: str, model: str) -> Figures:
    """Each client sends one paragraph after another. They share the machine with the server."""
    import json
    import re
    from urllib.parse import urlencode
    from urllib.request import ProxyHandler, build_opener

    command = [sys.executable, "-m", "robertnlp_allennlp", "serve", "--model", model, "--port", "0"]
    with Popen(command, stderr=PIPE, text=True) as process, ThreadPoolExecutor(CLIENTS) as pool:
        try:
            assert process.stderr
            found = next(
                filter(None, (re.search(r"http://\S+\d", line) for line in process.stderr))
            )
            send = build_opener(ProxyHandler({})).open

            def parse(text: str) -> int:
                form = urlencode({"data": text, "tokenizer": "", "tagger": "", "parser": ""})
                with send(f"{found[0]}/process", form.encode()) as response:
                    return len(re.findall(r"(?m)^\d+\t", json.load(response)["result"]))

            return _timed(lambda texts: sum(pool.map(parse, texts)), source)
        finally:
            process.terminate()
