"""The HTTP server. `app` imports the `serve` extra only when it is called."""
