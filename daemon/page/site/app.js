// Chooses the view for the address, and refreshes it.
import { groupView } from "./group.js";
import { overview } from "./overview.js";
import { api, duration, shown } from "./parts.js";
import { runbookView } from "./runbook.js";

const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let view;
let timer;

function warn(text) {
  trouble.hidden = !text;
  if (text && trouble.textContent !== text) trouble.textContent = text;
}

async function refresh() {
  const current = view;
  let pause = 5;
  try {
    const status = await api("status");
    if (status.ready) {
      pause = Math.min(Math.max(status.interval_seconds, 2), 10);
      document.querySelector("#cluster").textContent = shown(status.cluster_name) +
        (status.shard.count > 1 ? `, shard ${status.shard.index}/${status.shard.count}` : "");
      document.querySelector("#freshness").textContent = `polled ${duration(Math.round(status.age_seconds))} ago`;
      await current.update(status);
    }
    warn((status.config_error && `The config is bad: ${status.config_error}`) ||
      (!status.ready && "The first look at the cluster has not ended yet.") ||
      (status.stale && "These figures are stale: lagwatch has not finished a poll for some time."));
  } catch (error) {
    warn(`What you see is not current: ${error.message}`);
  }
  if (current !== view) return;
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), pause * 1000);
}

function route() {
  const [, kind, name] = location.hash.match(/^#\/(group|runbook)\/?(.*)$/s) ?? [];
  view?.close?.();
  main.replaceChildren();
  view = kind === "group" ? groupView(main, name) : kind === "runbook" ? runbookView(main, name) : overview(main);
  refresh();
}

addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
route();
