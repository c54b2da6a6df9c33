"""A web server on this machine, which stands in for GitHub, the hub or any other."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer):
    """`answer(path)` gives a body, or a status, a body and headers. `requested` lists the paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested.append(self.path)
            server.headers.append(self.headers)
            found = answer(self.path)
            status, body, headers = found if isinstance(found, tuple) else (200, found, {})
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested, server.headers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
