"""The HTTP server. Only `app` needs the `serve` extra, and it imports that when it is called."""
