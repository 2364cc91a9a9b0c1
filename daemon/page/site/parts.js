// Building blocks. Whatever comes from Kafka enters the page through `el`, and so only as text.

export function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

export async function api(path) {
  const reply = await fetch(`api/v1/${path}`, { signal: AbortSignal.timeout(15000) });
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.error);
  return body;
}

// Replaces a part's content, unless the reader has selected some of it. Focus survives.
export function fill(part, ...children) {
  const selection = getSelection();
  if (!selection.isCollapsed && part.contains(selection.anchorNode)) return;
  const focusable = () => [...part.querySelectorAll("a, button, [tabindex]")];
  const keyOf = (node) => node.getAttribute("href") ?? node.getAttribute("aria-label") ?? node.textContent;
  const focused = part.contains(document.activeElement) ? keyOf(document.activeElement) : null;
  const place = focusable().filter((node) => keyOf(node) === focused).indexOf(document.activeElement);
  const scrolls = [...part.querySelectorAll(".scroll")].map((node) => node.scrollLeft);
  part.replaceChildren(...children.flat().filter(Boolean));
  part.querySelectorAll(".scroll").forEach((node, i) => (node.scrollLeft = scrolls[i] ?? 0));
  focusable().filter((node) => keyOf(node) === focused)[place]?.focus({ preventScroll: true });
}

export const shown = (name) =>
  name.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) =>
    c === "\n" ? "\\n" : `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`) || '""';
export const groupLink = (name, text = shown(name)) => el("a", { href: `#/group/${encodeURIComponent(name)}` }, text);
export const count = (n) => (n == null ? "–" : n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 }));
export const clock = (time) => new Date(time).toLocaleTimeString([], { hour12: false });
export const words = (code) => code.replaceAll("_", " ");

export function duration(seconds) {
  if (seconds == null) return "–";
  if (seconds < 59.5) return `${count(seconds)}s`;
  const [large, small, size, unit] =
    seconds < 3600 ? ["m", "s", 60, 1] : seconds < 172800 ? ["h", "m", 3600, 60] : ["d", "h", 86400, 3600];
  return `${Math.floor(seconds / size)}${large} ${Math.floor((seconds % size) / unit)}${small}`;
}

export const behind = (item) => (item.lag_seconds_lower_bound ? "≥ " : "") + duration(item.lag_seconds);

const SIGNS = { critical: "✖", warning: "▲", healthy: "✔", pending: "◐", learning: "◌", behind: "◷", unknown: "?", info: "ℹ" };

export const badge = (tone, text = tone) =>
  el("span", { class: `badge ${tone}` }, el("span", { "aria-hidden": "true" }, `${SIGNS[tone] ?? "○"} `), text);

// Each column is [title, cell(row), class, sort key].
export function table(label, columns, rows, { tone = () => null, sorting } = {}) {
  const head = columns.map(([title, , style, key]) =>
    el("th", { scope: "col", class: style, "aria-sort": key && sorting?.key === key ? sorting.order : null },
      key && sorting ? el("button", { click: () => sorting.choose(key) }, title) : title));
  const body = rows.map((row) =>
    el("tr", { class: tone(row) }, columns.map(([, cell, style]) => el("td", { class: style }, cell(row)))));
  return el("div", { class: "card scroll", role: "region", "aria-label": label, tabindex: 0 },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body)));
}

export function alertCard(alert, { link = false } = {}) {
  const firing = alert.state === "firing";
  const tone = firing ? alert.severity : "pending";
  const summary = shown(alert.summary);
  const earlier = alert.causes.slice(0, -1).map(words).join(", then ");
  return el("article", { class: `card alert ${tone}` },
    el("div", { class: "line" }, badge(tone),
      alert.unconfirmed && badge("pending", "not seen since lagwatch came back"),
      el("a", { href: `#/runbook/${alert.name}`, title: "Open its runbook" }, alert.name),
      el("span", { class: "muted" }, `cause: ${words(alert.cause)}${earlier && ` (earlier: ${earlier})`}`),
      el("span", { class: "muted" }, `since ${clock(alert.fired_at ?? alert.pending_since)}`)),
    el("h3", {}, link && alert.group != null ? groupLink(alert.group, summary) : summary),
    (firing || !link) && el("p", {}, shown(alert.evidence)),
    (firing || !link) && el("p", {}, el("strong", {}, "To do: "), shown(alert.advice)));
}
