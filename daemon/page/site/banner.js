// Says, at all times and wherever the reader has scrolled to, how far the page can be trusted.
import { duration, el, isPaused, moment, shown } from "./parts.js";

const trouble = document.querySelector("#trouble");
let status;  // The last that came, and when.
let heardAt;
let failure;

export function noteStatus(latest) {
  [status, heardAt, failure] = [latest, Date.now(), null];
}

export function noteFailure(error) {
  failure = error;
}

// Each is [tone, text].
function notices(age, stale) {
  const since = status?.ready ? `What you see is from ${moment(status.at)}, ${duration(age)} ago, and may be wrong now.` : "";
  if (failure) return [["critical", `${failure.message} ${since}`]];
  if (!status) return [];
  const blinding = status.blind_spots?.find((spot) => spot.blinding);
  return [
    status.config_error && ["critical", `The config is bad: ${shown(status.config_error)}`],
    !status.ready && ["info", "The first look at the cluster has not ended yet."],
    stale && ["critical", `lagwatch has not finished a poll for some time. ${since}`],
    status.ready && !status.reachable && ["critical", "lagwatch cannot reach Kafka. Alerts are as it last saw them, and new trouble goes unseen."],
    status.reachable && blinding && ["warning", `lagwatch cannot see everything. ${shown(blinding.message)}`],
  ].filter(Boolean);
}

export function showBanner() {
  const silence = (Date.now() - heardAt) / 1000;
  const age = status?.ready ? Math.round(status.age_seconds + silence) : null;
  // A request that hangs has not failed yet.
  const stale = status?.ready && (status.stale || silence > 15);
  document.body.classList.toggle("stale", Boolean(failure || stale));
  if (failure || stale) document.title = "Not current · lagwatch";
  document.querySelector("#freshness").textContent = age == null ? "" : `polled ${duration(age)} ago`;
  const lines = [...notices(age, stale), isPaused() && ["info", "The part with your selection is paused. Click elsewhere to let it update."]]
    .filter(Boolean).map(([tone, text]) => el("p", { class: `banner ${tone}` }, text));
  // A screen reader would read it out again at each tick of its age.
  trouble.ariaLive = lines.length === trouble.children.length ? "off" : "assertive";
  if (lines.map((line) => line.textContent).join("") !== trouble.textContent) trouble.replaceChildren(...lines);
}

setInterval(showBanner, 1000);
