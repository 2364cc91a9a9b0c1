import atexit
import os
import sys

import pytest
from harness.browser import Browser
from harness.kafka import Kafka


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    """One broker for a file's tests. Each uses names of its own."""
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as process:
        yield process


@pytest.fixture
def browser(chromium):
    chromium.emulate("light", 1200)
    yield chromium
    errors = chromium.errors()
    chromium.open("about:blank")
    assert errors == []


def pytest_sessionfinish(exitstatus):
    """Leaves before Python's own shutdown, which librdkafka's threads do not always survive."""

    def leave():
        sys.stdout.flush()
        os._exit(exitstatus)

    atexit.register(leave)
