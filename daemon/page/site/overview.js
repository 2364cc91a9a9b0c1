// Alerts first, then groups, replicas and what lagwatch cannot see.
import { sparkline } from "./charts.js";
import { alertCard, api, badge, behind, count, el, fill, groupLink, shown, table, words } from "./parts.js";

const PAGE = 50;
const MOST_ALERTS = 30;
// Outlives the view, so that going back from a group finds the list as it was.
const choice = { search: "", verdict: "", sort: "verdict", order: "desc", offset: 0 };

const COLUMNS = [
  ["Verdict", (g) => badge(g.verdict), "fit", "verdict"],
  ["Group", (g) => groupLink(g.name), "", "name"],
  ["Behind", behind, "number", "lag_seconds"],
  ["Records", (g) => count(g.lag), "number", "lag"],
  ["Trend", (g) => sparkline(g.sparkline), "wide"],
  ["State", (g) => g.state, "wide"],
  ["Members", (g) => count(g.members), "number wide", "members"],
  ["Rebalances", (g) => count(g.rebalances), "number wide", "rebalances"],
];

function alertsPart(status, { alerts, total }) {
  const firing = alerts.filter((alert) => alert.state === "firing" && alert.severity !== "info").length;
  const blind = status.blind_spots.some((spot) => spot.blinding);
  const title = firing ? `${firing} alert${firing > 1 ? "s" : ""} firing`
    : blind ? "lagwatch cannot see everything" : "Nothing is firing";
  document.title = `${title} · lagwatch`;
  const verdicts = Object.entries(status.verdicts).filter(([, n]) => n > 0);
  return [
    el("h1", {}, title),
    el("p", { class: "line" }, verdicts.map(([verdict, n]) => badge(verdict, `${count(n)} ${verdict}`))),
    ...alerts.slice(0, MOST_ALERTS).map((alert) => alertCard(alert, { link: true })),
    total > MOST_ALERTS && el("p", { class: "muted" }, `And ${total - MOST_ALERTS} more. Their groups are listed below.`),
  ];
}

function clusterPart({ replicas, brokers, blind_spots: spots, unwatched_groups: unwatched, offsets_topic: tail }) {
  const gaps = [
    ...spots.map((spot) => [badge(spot.blinding ? "critical" : "info", words(spot.feature)), " ", shown(spot.message)]),
    ...Object.entries(unwatched).map(([why, n]) => [`Groups that are not watched (${words(why)}): ${count(n)}.`]),
    ...(tail === "off" ? [["The tail of __consumer_offsets is off, so the shortest rebalances are missed."]] : []),
  ];
  const problems = replicas?.problems ?? [];
  return [
    el("h2", {}, "Replicas"),
    el("p", {}, !replicas ? "Not known." : `Brokers: ${brokers.length}. Partitions: ${count(replicas.partitions)}, ` +
      (problems.length ? `of which ${count(replicas.offline)} offline, ${count(replicas.under_min_isr)} under min ISR ` +
        `and ${count(replicas.under_replicated)} under-replicated.` : "all in sync.")),
    problems.length > 0 && table("Replica problems", [
      ["Problem", (p) => badge(p.problem === "under_replicated" ? "warning" : "critical", words(p.problem))],
      ["Topic", (p) => shown(p.topic)],
      ["Partition", (p) => p.partition, "number"],
      ["Replicas", (p) => p.replicas.join(", ")],
      ["In sync", (p) => p.isr.join(", ") || "none"],
    ], problems.slice(0, PAGE)),
    el("h2", {}, "What lagwatch cannot see"),
    ...(gaps.length ? gaps : [["Nothing is known to be missing."]]).map((gap) => el("p", {}, gap)),
  ];
}

export function overview(main) {
  const [alerts, groups, cluster] = [0, 1, 2].map(() => el("section", {}));
  let asked = 0;

  async function listGroups() {
    const ticket = ++asked;
    const given = Object.entries({ ...choice, limit: PAGE }).filter(([, value]) => value !== "");
    const page = await api(`groups?${new URLSearchParams(given)}`);
    if (ticket !== asked) return;
    const sorting = {
      key: choice.sort,
      order: `${choice.order}ending`,
      choose: (sort) => change({ sort, order: (sort === choice.sort ? choice.order === "desc" : sort === "name") ? "asc" : "desc" }),
    };
    const turn = (text, by, disabled) => el("button", { disabled, click: () => change({ offset: choice.offset + by }) }, text);
    fill(groups,
      page.total ? table("Groups", COLUMNS, page.groups, { sorting }) : el("p", { class: "card" }, "No group matches."),
      (page.total > PAGE || choice.offset > 0) && el("div", { class: "controls" },
        turn("Previous", -PAGE, choice.offset === 0), turn("Next", PAGE, choice.offset + PAGE >= page.total),
        `${count(choice.offset + 1)} to ${count(choice.offset + page.groups.length)} of ${count(page.total)}`));
  }

  function change(what) {
    Object.assign(choice, { offset: 0 }, what);
    listGroups().catch(() => {});  // The next refresh reports it.
  }

  const options = { "": "All groups", "critical,warning,pending,unknown,behind": "Needing attention", behind: "Behind", dormant: "Dormant" };
  main.append(alerts, el("h2", {}, "Groups"), el("div", { class: "controls" },
    el("input", { type: "search", placeholder: "Search groups and topics", "aria-label": "Search groups and topics",
      value: choice.search, input: (event) => change({ search: event.target.value }) }),
    el("select", { "aria-label": "Which groups", change: (event) => change({ verdict: event.target.value }) },
      Object.entries(options).map(([value, text]) => el("option", { value, selected: value === choice.verdict }, text)))),
    groups, cluster);

  return {
    async update(status) {
      const [current] = await Promise.all([api("alerts"), listGroups()]);
      if (!alerts.isConnected) return;
      fill(alerts, alertsPart(status, current));
      fill(cluster, clusterPart(status));
    },
  };
}
