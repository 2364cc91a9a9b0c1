"""The status page never misleads, in real Chromium on a real broker.

The tests share one run, so their order matters: the last one kills Kafka.
"""

import os
import re
import shlex
import signal
import time
from contextlib import ExitStack
from itertools import pairwise
from types import SimpleNamespace

import pytest
from confluent_kafka import Producer
from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import FAST, WINDOW, Lagwatch, run
from harness.proxy import Proxy
from harness.system import claim_port, eventually, free_port

LOGIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required {}="secret";'
SASL = {
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl.plain.sasl.jaas.config": LOGIN.format("user_me"),
}
MOMENT = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [A-Z]{3}"
BANNER_SHOWS = """const box = document.querySelector('#trouble').getBoundingClientRect();
    return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight"""
COLOURS = "return [...new Set([...document.querySelectorAll('main .badge')].map((b) => getComputedStyle(b).color))]"


def bury_a_record(kafka):
    """Offsets 0 to 4 are sound, 5 to 7 aborted, 8 is their marker, and 9 the bad record."""
    kafka.produce("buried", 5)
    producer = Producer(
        {"bootstrap.servers": kafka.brokers, "transactional.id": "t", "log_level": 0}
    )
    producer.init_transactions(60)
    producer.begin_transaction()
    for _ in range(3):
        producer.produce("buried", b"aborted", partition=0)
    producer.flush(60)
    producer.abort_transaction(60)
    eventually(lambda: kafka.end_offset("buried") == 9)
    for topic in ("buried", "first"):
        kafka.producer.produce(topic, b"the-bad-record", partition=0)
    assert kafka.producer.flush(60) == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with ExitStack() as stack:
        enter = stack.enter_context
        kafka = enter(Kafka(folder, settings=SASL, listeners={"SASL": "SASL_PLAINTEXT"}))
        client = folder / "client.properties"
        client.write_text(
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"
            f"sasl.jaas.config={LOGIN.format('username=me password')}\n"
        )
        flags = ["--brokers", kafka.address("SASL"), "--command-config", client, *FAST]
        config = {
            "overrides": [
                {"group": "/(buried|first)/", "labels": {"team": "$1"}},
                {"group": "worsening", "expect": "always"},
            ]
        }
        watch = enter(Lagwatch(folder, *flags, config=config))
        yield SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def busy(site):
    kafka = site.kafka
    topics = ("buried", "first", "static", "worsening", "loop", "other")
    kafka.create(*topics, partitions=4)
    bury_a_record(kafka)
    site.enter(Traffic(kafka.brokers)).rates = {topic: [10] * 4 for topic in topics}
    kafka.commit_many([f"old-{number:03}" for number in range(120)], "other", {0: 0})
    # Members that a group has when it is first seen did not join, as far as lagwatch knows.
    for group in ("buried", "static"):
        kafka.commit_many([group], group, {1: 0})
    eventually(lambda: site.watch.api("groups?verdict=dormant")["total"] == 122)

    def join(group, settings=None, topics=None, **how):
        behaviour = Behaviour(group, topics or [group], settings or {}, **how)
        return site.enter(Member(kafka.brokers, behaviour))

    for number in range(2):
        join("buried", poison=(0, 9))
        join("static", {"group.instance.id": f"static-{number}"}, poison=(0, 20))
    join("first", poison=(0, 0))
    join("loop", {"heartbeat.interval.ms": 100}, ["loop", "other"], resubscribe_every=0.5)
    site.slow = join("worsening", speed=15)
    eventually(lambda: len(site.watch.firing()) >= 5, 120, site.watch.output)
    return site


def test_an_empty_cluster_says_that_it_is_empty(site, browser):
    browser.open(site.watch.url)
    browser.await_text("There is no consumer group to watch.")


def test_an_unknown_group_is_no_outage(busy, browser):
    browser.open(busy.watch.url + "/#/group/biling")
    browser.await_text("No group biling here")
    assert "misspelt" in browser.text()
    assert not browser.run(BANNER_SHOWS)
    browser.expect_errors()


@pytest.mark.parametrize("group", ["buried", "first"])
def test_the_command_prints_the_stuck_record_on_a_secured_cluster(busy, browser, group):
    browser.open(f"{busy.watch.url}/#/group/{group}")
    browser.await_text("name your own client.properties")
    program, *words = shlex.split(browser.run("return document.querySelector('pre').textContent"))
    assert program == "kafka-console-consumer.sh"
    assert words[words.index("--offset") + 1] == {"buried": "5", "first": "earliest"}[group]
    words[words.index("client.properties")] = busy.client
    printed = busy.kafka.tool("org.apache.kafka.tools.consumer.ConsoleConsumer", *words)
    assert printed.splitlines()[-1] == "the-bad-record"


def test_records_behind_a_stuck_first_one_count_though_they_are_no_lag(busy, browser):
    least = busy.kafka.end_offset("first") - 30
    (row,) = busy.watch.api("groups?search=first&sort=waiting")["groups"]
    assert row["lag"] < 100 < least < row["waiting"] == row["sparkline"][-1]
    (incident,) = busy.watch.api("incidents?group=first")["incidents"]
    assert incident["peak_lag"] > least
    browser.open(busy.watch.url + "/#/group/first")
    browser.await_text(", no commit")
    assert int(re.search(r"Records waiting\s+([\d,]+)", browser.text())[1].replace(",", "")) > least


@pytest.mark.parametrize("group", ["buried", "static"])
def test_each_member_has_a_name_of_its_own_in_the_alert_and_the_tables(busy, browser, group):
    browser.open(f"{busy.watch.url}/#/group/{group}")
    browser.await_text("Rebalance timeline")
    names = browser.texts("[aria-label=Members] td:first-child")
    assert len(set(names)) == 2
    (owner,) = browser.texts("tr.critical td:last-child")
    assert owner in names
    assert owner in browser.texts(".alert")[0]
    assert owner.startswith("static-" if group == "static" else "rdkafka on 127.0.0.1 (id ending")
    assert f"{owner} joined" in browser.text()


def test_a_long_loop_says_what_it_leaves_out_and_its_times_have_a_date_and_a_zone(busy, browser):
    def counted():
        (alert,) = [a for a in busy.watch.group("loop")["alerts"] if not a["outranked"]]
        return int(re.search(r"(\d+) times", alert["summary"])[1]) > 64

    eventually(counted, 120, lambda: busy.watch.group("loop")["alerts"])
    browser.open(busy.watch.url + "/#/group/loop")
    browser.await_text("before them are not kept")
    times = browser.texts("[aria-label='Rebalance timeline'] td:first-child")
    assert len(times) == 100
    assert all(re.match(MOMENT, one) for one in times)
    assert re.search(f"since {MOMENT}", browser.text())


def test_a_warning_that_turns_critical_is_told_once(busy, browser):
    busy.slow.stop()

    def repeated():
        alerts = busy.watch.api("alerts?group=worsening&state=firing")["alerts"]
        return len(alerts) == 2 and alerts[0]["summary"] == alerts[1]["summary"] and alerts

    critical, warning = eventually(repeated, 90, busy.watch.output)
    assert (critical["severity"], warning["severity"]) == ("critical", "warning")
    for view in ("", "group/worsening"):
        browser.open(f"{busy.watch.url}/#/{view}")
        browser.await_text("worsening has stopped")
        assert browser.text().count("worsening has stopped") == 1
    checked = run("check", "--url", busy.watch.url, "--group", "worsening")
    assert checked.stdout.count("worsening has stopped") == 1


def test_a_selection_pauses_its_part_and_the_page_says_so(busy, browser):
    browser.open(busy.watch.url + "/#/group/buried")
    browser.await_text("Records waiting")
    browser.run("getSelection().selectAllChildren(document.querySelector('dd'))")
    selected = browser.texts("dl")
    browser.await_text("The part with your selection is paused.")
    assert browser.texts("dl") == selected
    assert browser.run("return getSelection().toString()")
    browser.run("getSelection().removeAllRanges()")
    eventually(lambda: browser.texts("dl") != selected and "paused" not in browser.text())


def test_back_and_a_reload_find_the_place_again(busy, browser):
    browser.open(busy.watch.url)
    browser.type("[name=search]", " old- ")
    browser.await_text("1 to 50 of 120")
    browser.press("Next")
    browser.await_text("51 to 100 of 120")
    browser.run("scrollTo(0, document.body.scrollHeight)")
    names = browser.texts("[aria-label=Groups] a")
    browser.run(
        "[...document.links].find((a) => a.textContent === arguments[0]).focus()", names[-1]
    )
    place = browser.run("return scrollY")
    assert place > 500
    browser.click(names[-1])
    assert browser.run("return scrollY") == 0
    for step in ("history.back()", "location.reload()"):
        browser.run(step)
        browser.await_text("51 to 100 of 120")
        eventually(lambda: abs(browser.run("return scrollY") - place) < 60, 10)
        assert browser.run("return document.querySelector('[name=search]').value") == " old- "


def test_a_label_filters_the_groups_and_the_alerts(busy, browser):
    browser.open(busy.watch.url)
    browser.type("[name=label]", "team=first")
    browser.await_text("1 alert firing for team=first")
    eventually(lambda: browser.texts("[aria-label=Groups] a") == ["first"])
    assert "label=team%3Dfirst" in browser.run("return location.hash")
    browser.expect_errors()


def test_a_charts_time_labels_fit_a_phone(busy, browser):
    browser.emulate("light", 390)
    browser.open(busy.watch.url + "/#/group/buried")
    browser.await_text("Lag in records")
    browser.run("""window.drawn = new Map();
        const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.clearRect = function (...box) {
          drawn.set(this, []); clearRect.apply(this, box) };
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
          const half = this.measureText(text).width / 2;
          if (text.includes(":")) drawn.get(this).push([x - half, x + half, this.canvas.width]);
          fillText.call(this, text, x, y) }""")
    for labels in eventually(lambda: browser.run("return [...drawn.values()]")):
        assert len(labels) >= 2
        assert all(left >= 0 and right <= width for left, right, width in labels)
        assert all(one[1] < other[0] for one, other in pairwise(labels))


def test_a_link_reaches_the_shard_that_has_the_group(busy, browser, tmp_path):
    # Two ports that differ in their last digit alone.
    stem = next(p for p in iter(free_port, 0) if p % 10 == 0 and claim_port(p + 1)) // 10
    flags = [*busy.flags, f"--external-url=http://127.0.0.1:{stem}{{shard}}"]
    with ExitStack() as stack:
        shards = [
            stack.enter_context(Lagwatch(tmp_path, *flags, f"--shard={i}/2", port=10 * stem + i))
            for i in range(2)
        ]
        own = eventually(
            lambda: [s for s in shards if s.value("lagwatch_alert", consumergroup="first")]
        )[0]
        other = shards[1 - shards.index(own)]
        ((labels, _),) = own.metrics().find("lagwatch_alert_annotations", consumergroup="first")
        assert labels["annotation_incident_url"].startswith(f"{own.url}/#/group/first?incident=")
        browser.open(other.url)
        browser.await_text("one of 2. It shows only its own share")
        browser.open(labels["annotation_incident_url"].replace(own.url, other.url))
        browser.click(f"Open it on shard {shards.index(own)}.")
        browser.await_text("Topic first")
        browser.expect_errors()


@pytest.mark.parametrize("how", ["killed", "frozen"])
def test_a_page_that_has_lost_lagwatch_says_so_wherever_it_is_scrolled(
    busy, browser, tmp_path, how
):
    with Lagwatch(tmp_path, *busy.flags) as watch, Proxy("/kafka/lag", watch.url) as proxy:
        browser.open(proxy.url + "#/?sort=name&order=asc")
        browser.await_text("critical")
        assert browser.run("return location.href") == proxy.url + "/#/?sort=name&order=asc"
        assert len(browser.run(COLOURS)) > 1
        browser.run("scrollTo(0, 1000)")
        watch.kill() if how == "killed" else watch.signal(signal.SIGSTOP)
        browser.await_text("and may be wrong now.")
        assert browser.run(BANNER_SHOWS)
        assert len(browser.run(COLOURS)) == 1
        assert "JSON" not in browser.text()
        eventually(lambda: re.search(r"polled [1-5]\ds ago", browser.text()))
        browser.screenshot(f"{os.environ.get('SCREENSHOTS', tmp_path)}/{how}.png")
        watch.start() if how == "killed" else watch.signal(signal.SIGCONT)
        eventually(lambda: not browser.run(BANNER_SHOWS) and len(browser.run(COLOURS)) > 1)
        browser.expect_errors()


def test_without_kafka_an_alert_is_shown_as_frozen_and_the_chart_keeps_the_gap(
    busy, browser, tmp_path
):
    folder = os.environ.get("SCREENSHOTS", tmp_path)
    browser.open(busy.watch.url + "/#/group/buried")
    browser.await_text("poison record")
    busy.kafka.nodes[1].kill()
    browser.await_text("lagwatch cannot reach Kafka.")
    browser.await_text("as last seen: not current")
    assert browser.run(BANNER_SHOWS)
    browser.screenshot(f"{folder}/blind.png")
    time.sleep(WINDOW)
    busy.kafka.nodes[1].start()
    eventually(lambda: "Grey: no reading for" in browser.text(), 120, browser.text)
    eventually(lambda: "not current" not in browser.text() and not browser.run(BANNER_SHOWS))
    browser.screenshot(f"{folder}/gap.png")
    # Some columns of the chart are the gap's grey from top to bottom, with no line across them.
    assert (
        browser.run("""const canvas = document.querySelector('canvas');
        const { data, width } = canvas.getContext('2d').getImageData(0, 10, canvas.width, 135);
        const pixels = new Uint32Array(data.buffer);
        const grey = (x) => pixels.every((pixel, i) => i % width !== x || pixel === 0xffe0d9d5);
        return [...Array(width).keys()].filter(grey).length""")
        > 10
    )
