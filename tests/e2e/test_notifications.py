"""The shipped Alertmanager config and templates, with alerts that are pushed and through rules."""

import re
import subprocess
import urllib.parse
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import yaml
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import FAST, Lagwatch, fetch
from harness.monitoring import Alertmanager, Prometheus
from harness.receivers import Hook, Mailbox
from harness.system import ROOT, eventually, free_port

EXAMPLE = ROOT / "deploy/alertmanager/alertmanager.yml"
ODD = "<!channel> & <b>co"
# Each is stuck, and its team has one kind of receiver.
GROUPS = {"slack": ODD, "pagerduty": "payments-api", "email": "reporting-<i>"}
WAYS = pytest.mark.parametrize("way", ["pushed", "rules"])


def receivers(stack, folder):
    """An Alertmanager with the example's config, but for its addresses and its patience."""
    slack, pagerduty, mail = (stack.enter_context(kind()) for kind in (Hook, Hook, Mailbox))
    settings = yaml.safe_load(EXAMPLE.read_text())
    settings["templates"] = [str(EXAMPLE.parent / name) for name in settings["templates"]]
    settings["route"] |= {"group_wait": "2s", "group_interval": "2s"}
    own = {key: one[key][0] for one in settings["receivers"] for key in one if key != "name"}
    for config, key, secret in [
        (own["slack_configs"], "api_url_file", slack.url),
        (own["pagerduty_configs"], "routing_key_file", "key"),
    ]:
        assert key in config
        config[key] = str(folder / f"secret-{free_port()}")
        (folder / config[key]).write_text(secret)
    own["pagerduty_configs"]["url"] = pagerduty.url
    own["email_configs"] |= {"smarthost": mail.address, "require_tls": False}
    alertmanager = stack.enter_context(Alertmanager(folder, settings))
    return SimpleNamespace(slack=slack, pagerduty=pagerduty, mail=mail, alertmanager=alertmanager)


@pytest.fixture(scope="module")
def site(kafka, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notifications")
    with ExitStack() as stack:
        ways = {way: receivers(stack, folder) for way in ("pushed", "rules")}
        kafka.create("orders", partitions=2)
        traffic = stack.enter_context(Traffic(kafka.brokers))
        traffic.rates = {"orders": [5, 5]}
        stuck = [Behaviour(group, ["orders"], poison=(1, 12)) for group in GROUPS.values()]
        members = [stack.enter_context(Member(kafka.brokers, how)) for how in stuck]
        port = free_port()
        config = {
            "brokers": kafka.brokers,
            "cluster_name": "prod",
            "alertmanager": ways["pushed"].alertmanager.url,
            "external_url": f"http://127.0.0.1:{port}",
            "rules": {"KafkaRetentionRisk": {"enabled": False}},
            "overrides": [
                {
                    "group": "/(payments|reporting)-.*/",
                    "labels": {"team": "$1"},
                    "annotations": {"chat": "#$1-oncall"},
                    "runbook_url": "https://wiki.example.com/$1#",
                },
                {"group": "shipping", "expect": "always", "max_commit_gap": "5s"},
            ],
        }
        watch = stack.enter_context(Lagwatch(folder, *FAST, config=config, port=port))
        rules = [ROOT / "deploy/prometheus/alerts.rules.yml"]
        stack.enter_context(
            Prometheus(folder, [watch.url], rules, ways["rules"].alertmanager.address)
        )
        yield SimpleNamespace(**locals())


def attachments(site, way, title):
    every = [body["attachments"][0] for body in site.ways[way].slack.bodies]
    return [one for one in every if title in one["title"]]


def check_story(text):
    assert re.search(r"[Pp]artition 1\b.* offset 12\b", text), text
    assert "poison_record" in text
    assert "restart it" in text
    assert "Skip the record only if you can do without it." in text


def check_link(site, url, group):
    (alert,) = site.watch.group(group)["alerts"]
    name = urllib.parse.quote(group, safe="")
    assert url == f"{site.watch.url}/#/group/{name}?incident={alert['incident']}"
    assert site.watch.api(f"incidents/{alert['incident']}")["group"] == group


@WAYS
def test_slack_gets_the_story_and_a_name_pings_nobody(site, way):
    (message,) = eventually(
        lambda: attachments(site, way, "[CRITICAL] KafkaPartitionStuck"), 120, site.watch.output
    )
    check_story(message["text"])
    check_link(site, message["title_link"], ODD)
    assert "&lt;!channel&gt; &amp; &lt;b&gt;co" in message["text"]
    assert "<!channel>" not in str(message)
    assert message["color"] == "danger"
    links = {name: url for url, name in re.findall(r"<([^|>]+)\|([^>]+)>", message["text"])}
    assert links["Incident"] == message["title_link"]
    assert links["Runbook"] == f"{site.watch.url}/#/runbook/KafkaPartitionStuck"
    assert urllib.parse.unquote(links["Silence this alert"]).endswith(
        f'filter={{alertname="KafkaPartitionStuck",kafka_cluster="prod",consumergroup="{ODD}"}}'
    )


@WAYS
def test_pagerduty_gets_the_story_and_the_teams_own_runbook(site, way):
    (event,) = eventually(lambda: site.ways[way].pagerduty.bodies)
    assert (event["event_action"], event["payload"]["severity"]) == ("trigger", "critical")
    assert "payments-api" in event["payload"]["summary"]
    details = event["payload"]["custom_details"]["firing"]
    check_story(details)
    assert "chat: #payments-oncall" in details
    links = {link["text"]: link["href"] for link in event["links"]}
    check_link(site, links["Incident"], "payments-api")
    assert links["Runbook"] == "https://wiki.example.com/payments#KafkaPartitionStuck"


@WAYS
def test_email_gets_the_story_as_text_and_as_html(site, way):
    (message,) = eventually(lambda: site.ways[way].mail.messages)
    assert re.match(r"\[CRITICAL\] .*reporting-<i>", message["Subject"])
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    for body in (text, html):
        check_story(body)
        assert "chat: #reporting-oncall" in body
    assert "reporting-&lt;i&gt;" in html
    assert "<i>" not in html
    check_link(site, re.search(r'href="([^"]+)">Incident', html)[1], GROUPS["email"])
    check_link(site, re.search(r"incident_url: (\S+)", text)[1], GROUPS["email"])


def test_a_warning_of_loss_arrives_while_the_groups_page_is_silenced(site, kafka):
    kafka.create("letters", config={"retention.ms": "600000"})
    kafka.produce("letters", 200)
    kafka.commit("shipping", "letters", {0: 1})
    for way, own in site.ways.items():
        (page,) = eventually(lambda w=way: attachments(site, w, "KafkaGroupStopped"), 90)
        link = re.search(r"filter=([^|]+)\|Silence", page["text"])[1]
        add = ["amtool", f"--alertmanager.url={own.alertmanager.url}", "silence", "add"]
        matchers = urllib.parse.unquote(link).strip("{}").split(",")
        subprocess.run([*add, "--author=test", "--comment=known", *matchers], check=True)
        silenced = own.alertmanager.url + "/api/v2/alerts?active=false&inhibited=false"
        eventually(lambda url=silenced: b"KafkaGroupStopped" in fetch(url))

    site.config["overrides"][1]["rules"] = {
        "KafkaRetentionRisk": {"enabled": True, "horizon": "1h", "for": "0"}
    }
    site.watch.config.write_text(yaml.safe_dump(site.config))
    for way in site.ways:
        (warning,) = eventually(
            lambda w=way: attachments(site, w, "[WARNING] KafkaRetentionRisk: shipping"),
            90,
            site.watch.output,
        )
        assert "Raise the topic's retention now" in warning["text"]
        assert len(attachments(site, way, "KafkaGroupStopped")) == 1
    assert "KafkaGroupStopped" in site.watch.firing()


def test_a_resolve_links_to_the_same_incident(site):
    for member in site.members:
        member.how.poison = None
    for way, own in site.ways.items():
        (over,) = eventually(lambda w=way: attachments(site, w, "[RESOLVED] KafkaPartition"), 90)
        first = attachments(site, way, "[CRITICAL] KafkaPartitionStuck")[0]
        assert (over["color"], over["title_link"]) == ("good", first["title_link"])
        eventually(lambda o=own: o.pagerduty.bodies[-1]["event_action"] == "resolve")
        eventually(lambda o=own: o.mail.messages[-1]["Subject"].startswith("[RESOLVED]"))
        assert "Notify for alerts failed" not in own.alertmanager.output()
