// One group: the diagnosis, then each topic, the members and the rebalances.
import { chart } from "./charts.js";
import { alertCard, api, badge, behind, clock, count, duration, el, fill, shown, table, words } from "./parts.js";

const MOST_ROWS = 200;

const who = (member) => (member ? shown(`${member.client_id || member.id} on ${member.host}`) : "–");
const owned = (assignment) => assignment.map((a) => `${shown(a.topic)} ${a.partitions.join(", ")}`).join("; ");

// Each partition problem's tone, and what it means.
const PROBLEMS = {
  no_leader: ["critical", "It has no leader, so nobody can read or write it."],
  open_transaction: ["warning", "An open transaction holds read_committed consumers back."],
  stuck: ["critical", "Its commit stands still while records wait."],
  hot: ["warning", "It falls behind while the rest keep up."],
  no_commit: ["warning", "The group has never committed on it."],
  records_lost: ["critical", "Records were deleted before the group read them."],
  no_owner: ["critical", "The group is running, and no member owns it."],
  commit_past_end: ["critical", "The commit is past the end of the log. A consumer that starts from it falls back on auto.offset.reset."],
  commit_before_start: ["warning", "The commit is before the start of the log. A consumer that starts from it falls back on auto.offset.reset."],
};
const toneOf = ({ problem }) => problem && PROBLEMS[problem][0];

const facts = (pairs) => el("dl", { class: "card" },
  pairs.filter(([, value]) => value && value !== "–").map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));

function partitionsPart(topic) {
  const top = Math.max(100, ...topic.partitions.map((p) => p.lag ?? 0));
  const bar = (p) => {
    const node = el("div", { class: "bar" });
    node.style.width = `${(100 * (p.lag ?? 0)) / top}%`;
    return node;
  };
  const many = topic.partitions.length > MOST_ROWS;
  const rows = topic.partitions.toSorted((a, b) => !!b.problem - !!a.problem || (many ? b.lag - a.lag : 0));
  return [
    table(`Partitions of ${shown(topic.name)}`, [
      ["Partition", (p) => [`${p.partition} `, p.problem && badge(toneOf(p), words(p.problem))], "fit"],
      ["Behind", behind, "number"],
      ["Records", (p) => (p.committed_offset == null ? "no commit" : count(p.lag)), "number"],
      ["Share of lag", bar, "wide"],
      ["Committed", (p) => count(p.committed_offset), "number wide"],
      ["End", (p) => count(p.end_offset), "number wide"],
      ["Owner", (p) => who(p.owner)],
    ], rows.slice(0, MOST_ROWS), { tone: toneOf }),
    many && el("p", { class: "muted" }, `The worst ${MOST_ROWS} of ${count(rows.length)} partitions.`),
    ...[...new Set(rows.map((p) => p.problem))].filter(Boolean).map((problem) =>
      el("p", { class: "muted" }, el("strong", {}, `${words(problem)}: `), PROBLEMS[problem][1])),
    ...rows.filter((p) => p.show_record_command).slice(0, 3).map((p) => el("div", { class: "card" },
      el("p", {}, `To see the record that partition ${p.partition} is stuck at, run this. It commits nothing.`),
      el("pre", {}, p.show_record_command))),
  ];
}

function topicView() {
  const [head, partitions] = [el("div", {}), el("div", {})];
  const lag = chart("Lag in records (dashed uprights are rebalances)", [["lag", "lag"]]);
  const rates = chart("Records a second", [["written", "input_rate"], ["committed", "consume_rate"]]);
  const charts = el("div", {}, el("div", { class: "charts" }, lag.node, rates.node));
  return {
    node: el("section", {}, head, charts, partitions),
    update(topic, rebalances) {
      fill(head, el("h2", {}, `Topic ${shown(topic.name)}`, topic.abandoned && " (no longer read)"), facts([
        ["Behind", behind(topic)],
        ["Records waiting", count(topic.lag)],
        ["Written a second", count(topic.input_rate)],
        ["Read a second", count(topic.consume_rate)],
        ["Caught up in", duration(topic.catch_up_seconds)],
        ["Members needed", count(topic.members_needed)],
        ["Commits every", duration(topic.commit_gap_seconds)],
        ["Retention headroom", duration(topic.retention_headroom_seconds)],
        ["Records lost", topic.lost_records && count(topic.lost_records)],
      ]));
      charts.hidden = topic.history.length < 2;
      lag.update(topic.history, rebalances);
      rates.update(topic.history);
      fill(partitions, partitionsPart(topic));
    },
    close() {
      this.node.remove();
      [lag, rates].forEach((one) => one.close());
    },
  };
}

const TELL = {
  joined: (e) => `${who(e.member)} joined`,
  left: (e) => [`${who(e.member)} left `, e.reason !== "left" && badge("warning", `likely ${words(e.reason)}`)],
  assigned: (e) => `${who(e.member)} took ${owned(e.assignment)}`,
  state: (e) => `The group became ${e.state}`,
  generation: (e) => el("strong", {}, `Rebalanced${e.generation == null ? "" : `: generation ${e.generation}`}` +
    `${e.reason === "same_members" ? ", with the same members" : ""}, ` +
    `in ${duration(e.took_at_least_seconds)} to ${duration(e.took_at_most_seconds)}`),
};

function membersPart(group) {
  return [
    el("h2", {}, "Members"),
    group.members?.length ? table("Members", [
      ["Member", who],
      ["Partitions", (m) => (m.assignment_unreadable ? "cannot be read" : owned(m.assignment) || "none")],
      ["Id", (m) => shown(m.instance_id ?? m.id), "wide"],
    ], group.members) : el("p", {}, group.members ? "None." : "Not known."),
    el("h2", {}, "Rebalance timeline"),
    group.timeline.length ? table("Rebalance timeline", [["Time", (e) => clock(e.at), "fit"], ["What happened", (e) => TELL[e.kind](e)]],
      group.timeline.toReversed()) : el("p", {}, "Nothing has changed since lagwatch began to watch."),
  ];
}

// `id` is still percent-encoded.
export function groupView(main, id) {
  const [diagnosis, holder, members] = [0, 1, 2].map(() => el("section", {}));
  const topics = new Map();
  main.append(diagnosis, holder, members);
  return {
    async update() {
      const group = await api(`group?id=${id.replace(/[&+#]/g, encodeURIComponent)}`);
      if (!holder.isConnected) return;
      document.title = `${shown(group.name)} · lagwatch`;
      fill(diagnosis,
        el("h1", {}, shown(group.name)),
        el("p", { class: "line" }, badge(group.verdict),
          [group.state, `${group.protocol} protocol`, group.assignor && shown(group.assignor),
            group.coordinator != null && `coordinator ${group.coordinator}`, `expect: ${group.expect}`]
            .filter(Boolean).map((text) => el("span", { class: "muted" }, text))),
        group.alerts.length ? group.alerts.map((alert) => alertCard(alert)) : el("p", { class: "card" }, shown(group.reason)));
      const rebalances = group.timeline.filter((event) => event.kind === "generation").map((event) => event.at);
      for (const [name, view] of topics) {
        if (!group.topics.some((topic) => topic.name === name) && topics.delete(name)) view.close();
      }
      for (const topic of group.topics) {
        if (!topics.has(topic.name)) holder.append(topics.set(topic.name, topicView()).get(topic.name).node);
        topics.get(topic.name).update(topic, rebalances);
      }
      fill(members, membersPart(group));
    },
    close: () => topics.forEach((view) => view.close()),
  };
}
