import pytest
from harness.kafka import Kafka


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    """One broker for a file's tests. Each uses names of its own."""
    with Kafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster
