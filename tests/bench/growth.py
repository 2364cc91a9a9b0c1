"""A cost at two sizes, and whether it grows faster than it may."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from monitors import Monitor, cpu_of

# What a cost that should not depend on the size may still gain from noise and from cache misses.
FLAT = 2


@dataclass
class Growth:
    what: str
    unit: str
    by_size: Mapping[int, float]
    flat: bool = False  # Otherwise it may grow as n log n.

    @property
    def ratio(self) -> float:
        return self.by_size[max(self.by_size)] / self.by_size[min(self.by_size)]

    @property
    def bound(self) -> float:
        few, many = min(self.by_size), max(self.by_size)
        return FLAT if self.flat else many * math.log(many + 1) / (few * math.log(few + 1))

    @property
    def holds(self) -> bool:
        return self.ratio <= self.bound

    def __str__(self) -> str:
        figures = (f"{cost:,.2f} {self.unit} at {size:,}" for size, cost in self.by_size.items())
        return (
            f"{self.what}: {' and '.join(figures)}, {self.ratio:.1f} times "
            f"({'flat' if self.flat else 'n log n'} allows {self.bound:.1f})"
            f"{'' if self.holds else ': TOO MUCH'}"
        )


def cpu_of_a_poll(monitors: Sequence[Monitor], seconds: float) -> list[float]:
    """In milliseconds. Each is charged only its own CPU time, so they can run side by side."""
    polls = "lagwatch_poll_duration_seconds_count"
    first = [monitor.value(polls) for monitor in monitors]
    before = [cpu_of(monitor) for monitor in monitors]
    time.sleep(seconds)
    used = [cpu_of(monitor) - cpu for monitor, cpu in zip(monitors, before, strict=True)]
    counts = [monitor.value(polls) - then for monitor, then in zip(monitors, first, strict=True)]
    assert all(counts), f"no poll ended in {seconds} s"
    return [1000 * cpu / count for cpu, count in zip(used, counts, strict=True)]
