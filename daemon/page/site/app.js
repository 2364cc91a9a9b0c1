// Chooses the view for the address, and refreshes it.
import { leaveScroll, place, resumeScroll } from "./address.js";
import { noteFailure, noteStatus, showBanner } from "./banner.js";
import { groupView } from "./group.js";
import { incidentView } from "./incident.js";
import { incidentsView } from "./incidents.js";
import { overview } from "./overview.js";
import { api, isPaused, shown } from "./parts.js";
import { runbookView } from "./runbook.js";

const VIEWS = new Map(Object.entries({ group: groupView, incident: incidentView, incidents: incidentsView, runbook: runbookView }));
const main = document.querySelector("main");
let view;
let timer;

async function refresh() {
  const current = view;
  let pause = 5;
  try {
    const status = await api("status");
    if (status.ready) {
      pause = Math.min(Math.max(status.interval_seconds, 2), 10);
      document.querySelector("#cluster").textContent = shown(status.cluster_name) +
        (status.shard.count > 1 ? `, shard ${status.shard.index}/${status.shard.count}` : "");
      await current.update(status);
      if (current === view) resumeScroll();
    }
    noteStatus(status);
  } catch (error) {
    noteFailure(error);
  }
  showBanner();
  if (current !== view) return;
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), pause * 1000);
}

function route() {
  const { kind, name, choices } = place();
  leaveScroll();
  view?.close?.();
  main.replaceChildren();
  view = (VIEWS.get(kind) ?? overview)(main, name, choices);
  refresh();
}

addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
document.addEventListener("selectionchange", () => getSelection().isCollapsed && isPaused() && refresh());
route();
