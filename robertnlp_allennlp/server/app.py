"""The routes, and the limits on what they take."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from robertnlp_allennlp.errors import LanguageError, UserError
from robertnlp_allennlp.guard import OUT_OF_MEMORY
from robertnlp_allennlp.server.batching import Batcher, QueueFull
from robertnlp_allennlp.server.catalogue import catalogue_of
from robertnlp_allennlp.server.formats import write_sentences
from robertnlp_allennlp.server.forms import read_parameters
from robertnlp_allennlp.server.page import render_page
from robertnlp_allennlp.server.page_requests import page_answer, page_order, page_pattern
from robertnlp_allennlp.server.processing import SLICE, Answer, process
from robertnlp_allennlp.server.protocol import Order, read_order

if TYPE_CHECKING:
    from fastapi import FastAPI, Request

    from robertnlp_allennlp.parsing.parser import Parser

MAX_BYTES = 1024 * 1024
MAX_WAITING = 64
_UPLOAD_SECONDS = 60
_DISCARD_SECONDS = 2
_ACKNOWLEDGEMENTS = [
    "Grünewald, Oertel and Friedrich (2021): RobertNLP at the IWPT 2021 Shared Task"
]


class _Refusal(Exception):
    def __init__(self, status: int, cause: str, **headers: str) -> None:
        super().__init__(cause)
        self.status, self.headers = status, headers


def create_app(
    parser: "Parser",
    *,
    aliases: Sequence[str] = (),
    max_bytes: int = MAX_BYTES,
    max_waiting: int = MAX_WAITING,
) -> "FastAPI":
    """An ASGI application that has `parser` to itself. Requests may name it by any of `aliases`."""
    from fastapi import FastAPI, Request, Response
    from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse

    catalogue = catalogue_of(parser, aliases)
    page, policy = render_page(catalogue)
    batcher = Batcher[Order, Answer](
        partial(process, parser),
        size=lambda order: len(order.data),
        batch_size=SLICE,
        max_waiting=max_waiting,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        batcher.close()

    # FastAPI's own pages load their scripts from other hosts.
    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.exception_handler(UserError)
    @app.exception_handler(_Refusal)
    @app.exception_handler(MemoryError)
    async def refuse(_: Request, error: Exception) -> Response:
        if isinstance(error, MemoryError):
            error = _Refusal(503, f"the server is {OUT_OF_MEMORY}")
        refusal = error if isinstance(error, _Refusal) else _Refusal(400, str(error))
        headers = {"x-content-type-options": "nosniff", **refusal.headers}
        return PlainTextResponse(f"{refusal}\n", refusal.status, headers)

    async def outcome(order: Order, request: Request, way_to_insist: str) -> Answer:
        try:
            return await _outcome(batcher, order, request)
        except LanguageError as error:
            raise UserError(f"{error}; to parse it anyway, {way_to_insist}") from None

    @app.get("/")
    async def show_page() -> Response:
        return HTMLResponse(page, headers={"content-security-policy": policy})

    @app.api_route("/models", methods=["GET", "POST"])
    async def list_models() -> Response:
        models = {name: ["tokenizer", "tagger", "parser"] for name in catalogue.listed}
        return JSONResponse({"models": models, "default_model": parser.name})

    @app.api_route("/process", methods=["GET", "POST"])
    async def process_data(request: Request) -> Response:
        order = read_order(await _parameters(request, max_bytes), models=catalogue.models)
        answer = await outcome(order, request, "name a language in the parameter 'model'")
        result = await asyncio.to_thread(write_sentences, answer.sentences, order.output)
        name = catalogue.name_for(answer.language)
        return JSONResponse(
            {"model": name, "acknowledgements": _ACKNOWLEDGEMENTS, "result": result}
        )

    @app.post("/draw")
    async def draw_text(request: Request) -> Response:
        parameters = await _parameters(request, max_bytes)
        order = page_order(parameters, catalogue)
        pattern = await asyncio.to_thread(page_pattern, parameters.get("pattern", ""))
        answer = await outcome(order, request, "choose a language from the list")
        detected = None if order.language else catalogue.detected_name(answer.language)
        shown = await asyncio.to_thread(page_answer, answer.sentences, pattern, detected)
        return JSONResponse(shown)

    return app


async def _parameters(request: "Request", max_bytes: int) -> dict[str, str]:
    query = request.scope["query_string"]
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            body = await _read_body(request, max_bytes - len(query))
    except TimeoutError:
        cause = f"the request took over {_UPLOAD_SECONDS} seconds to arrive"
        raise _Refusal(408, cause, connection="close") from None
    if body is None:
        cause = f"the request is over the limit of {max_bytes:,} bytes; send the text in parts"
        raise _Refusal(413, cause, connection="close")
    return read_parameters(query, body, request.headers.get("content-type", ""))


async def _read_body(request: "Request", limit: int) -> bytes | None:
    """The body, or `None` as soon as it is known to be longer than `limit`."""
    too_long = int(request.headers.get("content-length", 0)) > limit
    if too_long and "expect" in request.headers:  # the client is waiting for leave to send
        return None
    chunks, body = _chunks(request), bytearray()
    while not too_long:
        if (chunk := await anext(chunks, None)) is None:
            return bytes(body)
        body += chunk
        too_long = len(body) > limit
    # Many clients read the answer only when they have sent everything.
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARD_SECONDS):
            async for _ in chunks:
                pass
    return None


async def _chunks(request: "Request") -> AsyncIterator[bytes]:
    from starlette.requests import ClientDisconnect

    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise _Refusal(400, "the client left") from None


async def _outcome(batcher: Batcher[Order, Answer], order: Order, request: "Request") -> Answer:
    """The order's answer. Its work is dropped if its client leaves."""
    try:
        answer = asyncio.wrap_future(batcher.submit(order))
    except QueueFull:
        raise _Refusal(503, "the queue is full; try again", **{"retry-after": "1"}) from None
    departure = asyncio.ensure_future(request.receive())  # after the body, only that is left
    try:
        events: list[asyncio.Future[Any]] = [answer, departure]
        await asyncio.wait(events, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise _Refusal(400, "the client left")
        return answer.result()
    except asyncio.CancelledError:  # the server has waited as long as it will
        raise _Refusal(503, "the server is stopping") from None
    finally:
        answer.cancel()
        departure.cancel()
