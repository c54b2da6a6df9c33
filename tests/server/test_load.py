import http.client
import random
import socket
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
import uvicorn

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.server.app import create_app
from robertnlp_allennlp.server.batching import Batcher, QueueFull
from robertnlp_allennlp.server.connections import TimedProtocol
from robertnlp_allennlp.server.processing import SLICE, process
from robertnlp_allennlp.server.protocol import Order

EVERYTHING = {"tokenizer": "", "tagger": "", "parser": ""}


def post(url, text, timeout=60, **parameters):
    return requests.post(
        f"{url}/process", {"data": text, **(parameters or EVERYTHING)}, timeout=timeout
    )


def answer(parser, text):
    return "".join(sentence.to_conllu() for sentence in parser(text))


def test_32_clients_get_their_own_answers_and_memory_stays_level(server, parser, fixtures):
    known = [sentence.text for sentence in read_conllu(fixtures / "train.conllu")]
    texts = [" ".join(random.Random(seed).sample(known, 3)) for seed in range(32)]
    expected = [answer(parser, text) for text in texts]
    assert len(set(expected)) == 32

    def megabytes_after(rounds):
        with ThreadPoolExecutor(32) as clients:
            results = clients.map(
                lambda text: post(server.url, text).json()["result"], texts * rounds
            )
            assert list(results) == expected * rounds
        status = Path(f"/proc/{server.pid}/status")
        if not status.exists():
            pytest.skip("memory is read from /proc")
        return int(status.read_text().partition("VmRSS:")[2].split()[0]) / 1024

    settled = megabytes_after(5)
    assert megabytes_after(15) < 1.2 * settled


def test_a_large_body_gets_413_however_it_is_sent(server):
    url = f"{server.url}/process"
    body = b"input=vertical&data=".ljust(100_000, b"a")
    assert requests.post(url, body).status_code == 200
    for large in (body + b"a", iter([body, b"a"])):  # with a length, and in chunks
        response = requests.post(url, large)
        assert response.status_code == 413 and "100,000 bytes" in response.text
    with pytest.raises(urllib.error.HTTPError, match="413"):  # sends it all before it reads
        urllib.request.urlopen(url, body * 100)
    asking = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    asking.request("POST", "/process", headers={"content-length": 10**12, "expect": "100-continue"})
    assert asking.getresponse().status == 413


class HeldParser:
    """The real parser, which notes its batches and starts none until it is released."""

    def __init__(self, parser):
        self.parser, self.batches = parser, []
        self.entered, self.released = threading.Event(), threading.Event()

    def __getattr__(self, name):
        return getattr(self.parser, name)

    def stream(self, documents, **options):
        documents = [replace(each, text=each.text and list(each.text)) for each in documents]
        texts = ["".join(block.raw for block in each.text or ()) for each in documents]
        self.batches.append(texts)
        self.entered.set()
        self.released.wait(60)
        if "crash" in texts:
            raise RuntimeError("a fault in the parser")
        return self.parser.stream(documents, **options)


@pytest.fixture
def busy(parser, monkeypatch):
    """A server with room for four, at work on a first request."""
    held = HeldParser(parser)
    app = create_app(held, max_waiting=4)
    monkeypatch.setattr("robertnlp_allennlp.server.connections.CHECK_SECONDS", 0.3)
    server = uvicorn.Server(
        uvicorn.Config(app, http=TimedProtocol, log_config=None, timeout_graceful_shutdown=1)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(8) as clients:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        clients.submit(server.run, [listener])
        first = clients.submit(post, url, "First.")
        assert held.entered.wait(60)
        yield SimpleNamespace(url=url, held=held, clients=clients, server=server, first=first)
        held.released.set()
        server.should_exit = True


def test_a_full_queue_gets_503_and_what_waited_is_one_batch(busy, parser):
    url, held, clients = busy.url, busy.held, busy.clients
    calls = {clients.submit(post, url, text): text for text in (f"Take {n}." for n in range(5))}
    refused = next(as_completed(calls, 60))
    assert refused.result().status_code == 503 and refused.result().headers["retry-after"] == "1"
    assert requests.get(f"{url}/models").status_code == 200
    del calls[refused]
    held.released.set()
    results = [call.result().json()["result"] for call in calls]
    assert results == [answer(parser, text) for text in calls.values()]
    assert [sorted(batch) for batch in held.batches] == [["First."], sorted(calls.values())]


def test_bad_requests_do_not_fail_their_neighbours(busy):
    url, held, clients = busy.url, busy.held, busy.clients
    statuses = {
        clients.submit(post, url, "crash"): 500,
        clients.submit(post, url, "not CoNLL-U", parser=""): 400,
        clients.submit(post, url, "a " * 1000, input="horizontal", parser=""): 400,
        clients.submit(post, url, "Take honey."): 200,
    }
    time.sleep(0.5)  # lets them queue; the result must be the same if they haven't
    held.released.set()
    assert [call.result().status_code for call in statuses] == list(statuses.values())


def test_a_client_that_leaves_gives_up_its_place(busy):
    url, held = busy.url, busy.held
    for _ in range(6):
        with pytest.raises(requests.Timeout):
            post(url, "Gone.", timeout=0.2)
    requests.get(f"{url}/models")
    held.released.set()
    assert post(url, "Here.").status_code == 200
    assert held.batches == [["First."], ["Here."]]


def test_a_request_that_outlasts_the_server_gets_503(busy):
    busy.server.should_exit = True
    response = busy.first.result(60)
    assert (response.status_code, response.text) == (503, "the server is stopping\n")


def test_batches_keep_to_their_size_and_order_and_a_fault_stays_with_its_item():
    batches, entered, released = [], threading.Event(), threading.Event()

    def invert(numbers):
        entered.set()
        released.wait(60)
        batches.append(numbers)
        yield from ()
        return [1 / number for number in numbers]

    batcher = Batcher(invert, size=abs, batch_size=10, max_waiting=6)
    batcher.submit(1)
    entered.wait(60)
    futures = {number: batcher.submit(number) for number in (4, 5, 20, 2, 0, 8)}
    with pytest.raises(QueueFull):
        batcher.submit(3)
    released.set()
    batcher.close()
    assert isinstance(futures.pop(0).exception(60), ZeroDivisionError)
    assert all(future.result(60) == 1 / number for number, future in futures.items())
    assert batches[:4] == [[1], [4, 5, 0], [4], [5, 0]]


def test_large_items_take_turns_let_small_ones_pass_and_stop_when_cancelled():
    slices, allowed, taken = [], threading.Semaphore(0), threading.Semaphore(0)

    def work(sizes):
        for _ in range(sizes[0] // 10):
            allowed.acquire()
            slices.append(sizes[0])
            taken.release()
            yield
        return sizes

    def run(count):
        allowed.release(count)
        assert all(taken.acquire(timeout=60) for _ in range(count))
        return set(slices[-count:])

    batcher = Batcher(work, size=abs, batch_size=10, max_waiting=9)
    first, second, third = map(batcher.submit, (9000, 9001, 9002))
    assert run(20) == {9000, 9001}  # the third waits, which bounds the memory
    small, medium = batcher.submit(5), batcher.submit(30)
    run(20)
    assert (small.result(60), medium.result(60)) == (5, 30)
    first.cancel()
    run(3)
    assert run(20) == {9001, 9002}
    second.cancel(), third.cancel(), allowed.release(), batcher.close()


def test_a_large_request_is_parsed_in_slices_to_the_same_answer(parser):
    text = "The ferry left the harbour at dawn.\n\n" * 700
    work, slices = process(parser, [Order(text)]), 0
    with pytest.raises(StopIteration) as finished:
        while next(work) is None:
            slices += 1
    assert slices == len(text) // SLICE
    [found] = finished.value.value
    assert "".join(each.to_conllu() for each in found.sentences) == answer(parser, text)


@pytest.mark.parametrize("sent", [b"", b"POST /process HTTP/1.1\r\nhost"])
def test_idle_connections_are_closed_but_a_slow_answer_is_waited_for(busy, sent):
    with socket.create_connection(("127.0.0.1", int(busy.url.rpartition(":")[2])), 30) as idle:
        idle.sendall(sent)
        assert idle.recv(1) == b""
    busy.held.released.set()
    assert busy.first.result(60).status_code == 200
