// The list of incidents.
import { listing } from "./listing.js";
import { badge, count, duration, el, fill, incidentLink, moment, shardNote, shown, table, words } from "./parts.js";

const STATES = { resolved: "resolved", unseen: "ended unseen", released: "no longer watched here" };

export const stateOf = (incident) =>
  incident.state === "open" ? badge(incident.severity, `${incident.severity}, open`) : badge("past", `${incident.severity}, ${STATES[incident.state]}`);
export const lengthOf = (incident) =>
  (incident.state === "resolved" ? "" : "≥ ") + duration(Math.round((Date.parse(incident.seen_at) - Date.parse(incident.onset)) / 1000));

export const incidentsTable = (incidents) => table("Incidents", [
  ["Incident", (i) => [incidentLink(i.id, shown(i.summary)), el("div", { class: "line" }, stateOf(i),
    el("span", { class: "muted" }, `${i.name}: ${words(i.cause)}`), el("span", { class: "muted" }, moment(i.onset)))]],
  ["Lasted", lengthOf, "number"],
  ["Peak delay", (i) => duration(i.peak_delay_seconds), "number wide"],
  ["Peak lag", (i) => count(i.peak_lag), "number wide"],
], incidents);

export function incidentsView(main, _, choices) {
  const note = el("section", {});
  const list = listing("incidents", { group: "", topic: "", label: "", severity: "" }, choices, (page) =>
    page.total ? incidentsTable(page.incidents) : el("p", { class: "card" },
      Object.values(list.choice).some(Boolean) ? "No incident matches." : "This lagwatch has no incident on record."));
  main.append(el("h1", {}, "Incidents"), note, el("div", { class: "controls" },
    list.field("group", "Group's whole name"), list.field("topic", "Topic's whole name"), list.field("label", "Label, as team=payments"),
    list.menu("severity", "Which incidents", { "": "All severities", "critical,warning": "Critical and warning", critical: "Critical" })),
    list.node);
  return {
    async update(status) {
      await list.update();
      if (!note.isConnected) return;
      document.title = "Incidents · lagwatch";
      fill(note, shardNote(status, "#/incidents"));
    },
  };
}
