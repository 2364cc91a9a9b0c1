import atexit
import os
import sys

import pytest
from harness.kafka import Kafka


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    """One broker for a file's tests. Each uses names of its own."""
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


def pytest_sessionfinish(exitstatus):
    """Leaves before Python's own shutdown, which librdkafka's threads do not always survive."""

    def leave():
        sys.stdout.flush()
        os._exit(exitstatus)

    atexit.register(leave)
