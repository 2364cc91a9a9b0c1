"""From a notification to the post-mortem, in a browser, across restarts and copies."""

import json
import os
import re
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import FAST, WINDOW, Lagwatch, run
from harness.monitoring import Alertmanager, Pager
from harness.system import eventually, free_port


@pytest.fixture(scope="module")
def story(kafka, tmp_path_factory):
    """A rollout brings a version that cannot handle a record. A fix ends it, and lagwatch restarts."""
    folder = tmp_path_factory.mktemp("post-mortem")
    with ExitStack() as stack:
        enter = stack.enter_context
        pager = enter(Pager())
        port = free_port()
        config = {
            "brokers": kafka.brokers,
            "alertmanager": enter(Alertmanager(folder, pager)).url,
            "external_url": f"http://127.0.0.1:{port}",
            "state_dir": str(folder / "state"),
            "overrides": [{"group": "/bill.*/", "labels": {"team": "payments"}}],
        }
        kafka.create("orders", partitions=4)
        enter(Traffic(kafka.brokers)).rates = {"orders": [10] * 4}
        old = [enter(Member(kafka.brokers, Behaviour("billing", ["orders"]))) for _ in range(2)]
        eventually(lambda: kafka.has_commits("billing"))
        began = time.time()
        watch = enter(Lagwatch(folder, *FAST, config=config, port=port))
        copy = enter(
            Lagwatch(folder, "--brokers", kafka.brokers, "--interval=1500ms", f"--window={WINDOW}s")
        )
        time.sleep(2 * WINDOW + 3)
        offset = kafka.end_offset("orders") + 80
        new = Behaviour("billing", ["orders"], {"client.id": "billing-v2"}, poison=(0, offset))
        for member in old:
            enter(Member(kafka.brokers, new))
            time.sleep(1.5)
            member.stop()
        eventually(lambda: pager.alerts, 90, watch.output)
        watch.kill()
        time.sleep(4)
        watch.start()
        time.sleep(5)
        new.poison = None
        eventually(lambda: pager.of("billing")[-1][0] == "resolved", 90, watch.output)
        watch.kill()
        watch.start()
        eventually(lambda: watch.get("/-/ready"))
        link = pager.alerts[0]["generatorURL"]
        incident = watch.api("incidents/" + link.rpartition("=")[2])
        yield SimpleNamespace(**locals())


def test_the_link_shows_the_whole_incident_after_its_end_and_a_restart(story, browser):
    assert [alert["generatorURL"] for alert in story.pager.alerts] == [story.link] * 2
    browser.open(story.link)
    browser.await_text("critical, resolved")
    text = browser.text()
    for part in (
        "poison record",
        f"offset {story.offset:,}",
        "billing-v2 on 127.0.0.1",
        "Likely a rollout: the group got 2 new members",
        "KafkaPartitionStuck (critical) on orders fired.",
        "lagwatch had no reading for the next",
        "KafkaPartitionStuck (critical) on orders resolved.",
    ):
        assert part in text
    assert browser.run("return document.querySelectorAll('canvas').length") == 2
    incident = story.incident
    assert [(p["partition"], p["committed_offset"]) for p in incident["partitions"]] == [
        (0, story.offset)
    ]
    assert incident["onset"] < incident["alerted_at"] < incident["ended_at"]
    assert 2 * WINDOW < incident["peak_delay_seconds"] < 4 * WINDOW
    assert incident["peak_lag"] == pytest.approx(10 * incident["peak_delay_seconds"], rel=0.25)


def test_the_link_works_on_a_copy_that_gave_it_another_id(story, browser):
    (own,) = eventually(lambda: story.copy.api("incidents?state=resolved")["incidents"])
    browser.open(story.link.replace(story.watch.url, story.copy.url))
    browser.await_text(own["id"])
    browser.await_text(f"offset {story.offset:,}")


def test_a_process_with_no_record_says_so_and_shows_the_group(story, browser, kafka, tmp_path):
    with Lagwatch(tmp_path, "--brokers", kafka.brokers, *FAST) as fresh:
        browser.open(story.link.replace(story.watch.url, fresh.url))
        browser.await_text("has no record of that incident")
        browser.await_text("Topic orders")
        browser.expect_errors()


def test_the_list_and_the_groups_page_lead_to_it(story, browser):
    browser.open(story.watch.url + "/#/group/billing")
    browser.await_text("Past incidents")
    browser.click("Incidents")
    browser.type("[name=label]", "team")
    browser.await_text("label takes name=value")
    browser.type("[name=label]", "=other")
    browser.await_text("No incident matches.")
    browser.open(story.watch.url + "/#/incidents?label=team%3Dpayments")
    browser.click(story.incident["summary"])
    browser.await_text(story.incident["id"])
    browser.expect_errors()


def test_copy_as_markdown_gives_what_replay_reports(story, browser):
    browser.open(story.link)
    browser.await_text("Copy as Markdown")
    browser.press("Copy as Markdown")
    browser.await_text("Copied.")
    copied = browser.clipboard()
    assert copied == story.incident["markdown"]
    assert re.search(rf"\| orders \| 0 \| {story.offset} \|", copied)
    report = run("replay", story.folder / "state", "--report", "--config", story.watch.config)
    assert report.stdout.startswith(copied)
    assert report.stdout.endswith("1 incident.\n")


def test_the_markdown_is_selected_where_the_browser_lends_no_clipboard(story, browser):
    browser.open(story.link)
    browser.await_text("Copy as Markdown")
    browser.run("Object.defineProperty(navigator, 'clipboard', {})")
    browser.press("Copy as Markdown")
    browser.await_text("The text is selected below.")
    assert (
        browser.run("return getSelection().toString()").strip()
        == story.incident["markdown"].strip()
    )


def test_it_says_how_far_back_the_journal_goes(story):
    oldest = story.watch.value("lagwatch_journal_oldest_timestamp_seconds")
    assert oldest == pytest.approx(story.began, abs=5)
    first = json.loads(run("replay", story.folder / "state", "--json").stdout)["from"]
    assert first.startswith(time.strftime("%Y-%m-%dT", time.gmtime(oldest)))


def test_its_pages_fit_every_screen(story, browser, tmp_path):
    folder = os.environ.get("SCREENSHOTS", tmp_path)
    for scheme, width in (("light", 1200), ("dark", 1200), ("light", 390)):
        browser.emulate(scheme, width)
        for name, url in (
            ("incident", story.link),
            ("incidents", story.watch.url + "/#/incidents"),
        ):
            browser.open(url)
            browser.await_text("critical, resolved")
            time.sleep(0.5)
            assert browser.run("return document.documentElement.scrollWidth") <= width
            browser.screenshot(f"{folder}/{name}-{scheme}-{width}.png")
