"""Turns off the usage reports that dependencies would send to their makers by default."""

import os

_OFF = {
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime, which would also write a device id to the cache
    "HF_HUB_DISABLE_TELEMETRY": "1",  # the hub's client, and transformers through it
    "HF_XET_TELEMETRY_ENABLED": "0",  # the hub's downloader
    "RAY_USAGE_STATS_ENABLED": "0",
}


def turn_off_telemetry() -> None:
    """Set each library's switch, unless the user has. They read it once, when they load."""
    for name, value in _OFF.items():
        os.environ.setdefault(name, value)
