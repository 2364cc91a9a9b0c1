"""A broker that is far away."""

import threading

from harness.link import Link, Mode


def relay(target: int, port: int, round_trip: float) -> None:
    """Adds `round_trip` seconds for ever, and does not limit the bandwidth."""
    with Link(target, port, Mode(delay=round_trip)):
        threading.Event().wait()
