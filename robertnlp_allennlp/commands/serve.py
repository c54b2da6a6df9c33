"""`robertnlp serve`."""

import argparse
import os
import socket
import sys
from importlib import import_module

from robertnlp_allennlp.commands.model_options import add_model_options, load_parser
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.server.app import MAX_BYTES, MAX_WAITING, create_app

_EXTRA = ("fastapi", "uvicorn", "python_multipart")
_SPARE_CONNECTIONS = 512  # beside those of the requests in the queue
_SHUTDOWN_SECONDS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--port", type=int, default=8001, help="0 takes any free port (default: %(default)s)"
    )
    parser.add_argument(
        "--alias",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients may ask for the model; repeatable",
    )
    parser.add_argument(
        "--max-bytes",
        type=int,
        default=MAX_BYTES,
        metavar="N",
        help="a larger request gets status 413 (default: %(default)s)",
    )
    parser.add_argument(
        "--queue",
        type=int,
        default=MAX_WAITING,
        metavar="N",
        help="with this many requests waiting, the next gets status 503 (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> None:
    for name in _EXTRA:  # before the model is loaded
        import_module(name)
    if min(options.max_bytes, options.queue) < 1:
        raise UserError("--max-bytes and --queue must be at least 1")
    import uvicorn

    from robertnlp_allennlp.server.connections import TimedProtocol

    # A port that is taken is reported before the model is loaded.
    with _listen(options.host, options.port) as listener:
        app = create_app(
            load_parser(options),
            aliases=options.alias,
            max_bytes=options.max_bytes,
            max_waiting=options.queue,
        )
        config = uvicorn.Config(
            app,
            http=TimedProtocol,
            log_config=None,
            access_log=False,  # the text of a GET request is in its address
            limit_concurrency=options.queue + _SPARE_CONNECTIONS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        host = f"[{options.host}]" if ":" in options.host else options.host
        print(f"robertnlp: serving on http://{host}:{listener.getsockname()[1]}", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise UserError(f"--port must be between 0 and 65535, found {port}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UserError(f"can't listen on {host}, port {port}: {cause}") from None
    # Connections inherit this. Without it, each answer's body waits for its head to be confirmed.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
