import atexit
import os
import sys

import pytest
from harness.browser import Browser
from harness.kafka import Kafka
from harness.secured import Secured

# No test may find a real key of AWS's, or reach for a metadata address or a proxy.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
os.environ["no_proxy"] = "127.0.0.1," + os.environ.get("no_proxy", "")


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    """One broker for a file's tests. Each uses names of its own."""
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    with Secured(tmp_path_factory.mktemp("secured")) as broker:
        yield broker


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
