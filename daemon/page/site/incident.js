// One incident, from its onset to its end.
import { chart } from "./charts.js";
import { lengthOf, stateOf } from "./incidents.js";
import { api, count, duration, el, facts, fill, groupLink, moment, owned, shardNote, shown, table, words } from "./parts.js";

const leftOut = (n, what) => n > 0 && el("p", { class: "muted" }, `Left out: ${count(n)} more ${what}.`);

function headPart(incident) {
  const ofGroup = incident.group != null;
  return [
    el("h1", {}, shown(incident.summary)),
    el("p", { class: "line" }, stateOf(incident),
      el("a", { href: `#/runbook/${incident.name}`, title: "Open its runbook" }, incident.name),
      el("span", { class: "muted" }, incident.id),
      ofGroup && groupLink(incident.group, `${shown(incident.group)} as it is now`)),
    facts([
      ["Onset", moment(incident.onset)],
      ["First alert", moment(incident.alerted_at)],
      [incident.state === "resolved" ? "End" : "Last seen", moment(incident.seen_at)],
      ["Lasted", lengthOf(incident)],
      ["Peak delay", duration(incident.peak_delay_seconds)],
      ["Peak lag", count(incident.peak_lag)],
      ["Rebalances", ofGroup && (incident.rebalances_lower_bound ? "≥ " : "") + count(incident.rebalances)],
      ["Records lost", ofGroup && count(incident.lost_records)],
      ["Skipped", ofGroup && count(incident.skipped_records)],
      ["Read again", ofGroup && count(incident.rewound_records)],
      ["Discarded", incident.protocol === "share" && count(incident.discarded_records)],
      ["Protocol", incident.protocol !== "unknown" && incident.protocol],
    ]),
  ];
}

function storyPart({ causes, partitions, members, timeline, omitted, more_partitions: more }) {
  return [
    el("h2", {}, "Causes"),
    ...causes.map((cause) => el("article", { class: "card" },
      el("div", { class: "line" }, el("strong", {}, words(cause.cause)), el("span", { class: "muted" }, cause.name),
        el("span", { class: "muted" }, `from ${moment(cause.at)}`)),
      el("p", {}, `${shown(cause.summary)} ${cause.evidence && shown(cause.evidence)}`),
      cause.advice && el("p", {}, el("strong", {}, "Advice: "), shown(cause.advice)))),
    leftOut(omitted.causes, "causes"),
    el("h2", {}, "Timeline"),
    table("Timeline", [["Time", (one) => moment(one.at), "time"],
      ["What happened", (one) => (["fired", "resolved", "end"].includes(one.kind) ? el("strong", {}, shown(one.text)) : shown(one.text))]], timeline),
    leftOut(omitted.alerts, "alerts"),
    partitions.length > 0 && el("h2", {}, "Partitions, as each was first named"),
    partitions.length > 0 && table("Partitions", [
      ["Partition", (p) => `${shown(p.topic)} ${p.partition}`],
      ["Committed", (p) => count(p.committed_offset), "number"],
      ["End", (p) => count(p.end_offset), "number wide"],
      ["Owner", (p) => (p.owner ? shown(p.owner) : "–")],
    ], partitions),
    more && el("p", { class: "muted" }, "More partitions are left out."),
    members.length > 0 && el("h2", {}, "Members at the first alert"),
    members.length > 0 && table("Members", [["Member", (m) => shown(m.name)], ["Partitions", (m) => owned(m.assignment) || "none"]], members),
    leftOut(omitted.members, "members"),
  ];
}

// Browsers lend the clipboard only to pages on HTTPS or localhost. Elsewhere the reader copies it.
function copier() {
  const text = el("textarea", { readonly: "", hidden: "", rows: 12, "aria-label": "The post-mortem as Markdown" });
  const said = el("span", { class: "muted", role: "status" });
  let markdown;
  async function click() {
    text.value = markdown;
    try {
      await navigator.clipboard.writeText(markdown);
      said.textContent = "Copied.";
    } catch {
      text.hidden = false;
      text.select();
      said.textContent = "This browser does not let the page copy. The text is selected below.";
    }
  }
  return {
    node: el("div", {}, el("div", { class: "controls" }, el("button", { click }, "Copy as Markdown"), said), text),
    update: (latest) => (markdown = latest),
  };
}

export const NO_RECORD = "This lagwatch has no record of that incident. It may be too old, or from before this process, " +
  "which keeps none across restarts without a state_dir.";

// `id` is still percent-encoded.
export function incidentView(main, id) {
  const [head, story] = [el("section", {}), el("section", {})];
  const copy = copier();
  const lag = chart("Lag in records", [["lag", "lag"]]);
  const delay = chart("Delay in seconds", [["delay", "delay_seconds"]]);
  const charts = el("div", { class: "charts" }, lag.node, delay.node);
  const body = el("div", { hidden: "" }, copy.node, charts, story);
  main.append(head, body);
  return {
    async update(status) {
      const incident = await api(`incidents/${id}`, [400, 404]);
      if (!head.isConnected) return;
      body.hidden = Boolean(incident.error);
      document.title = `${incident.error ? "No such incident" : shown(incident.summary)} · lagwatch`;
      if (incident.error) {
        return fill(head, el("h1", {}, "No such incident"), el("p", { class: "card" }, NO_RECORD, " ",
          el("a", { href: "#/incidents" }, "See those that it has.")), shardNote(status, location.hash));
      }
      fill(head, headPart(incident));
      copy.update(incident.markdown);
      charts.hidden = incident.samples.length < 2;
      const marks = { meaning: "alerts and resolves", times: incident.timeline.filter((one) => ["fired", "resolved"].includes(one.kind)).map((one) => one.at) };
      [lag, delay].forEach((one) => one.update(incident.samples, incident.gaps, marks));
      fill(story, storyPart(incident));
    },
    close: () => [lag, delay].forEach((one) => one.close()),
  };
}
