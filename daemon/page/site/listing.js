// A list from the API with its filters and its pages, all kept in the address.
import { remember } from "./address.js";
import { api, count, el, fill, shown } from "./parts.js";

const PAGE = 50;

// `defaults` has each of the route's parameters that the reader may choose. `show(page)` makes the
// list's content, and `changed()` is for whatever else follows the filters.
export function listing(route, defaults, choices, show, changed = () => {}) {
  const choice = Object.fromEntries(Object.entries({ ...defaults, offset: "" }).map(([key, usual]) => [key, choices[key] ?? usual]));
  const node = el("section", {});
  let asked = 0;

  async function update() {
    const ticket = ++asked;
    const given = Object.entries({ ...choice, limit: PAGE }).filter(([, value]) => String(value).trim());
    const page = await api(`${route}?${new URLSearchParams(given)}`, [400]);
    if (ticket !== asked) return;
    if (page.error) return fill(node, el("p", { class: "card" }, `That filter does not work: ${shown(page.error)}.`));
    const offset = Number(choice.offset);
    if (offset > 0 && offset >= page.total) return change({});
    const turn = (text, by, disabled) =>
      el("button", { disabled, click: () => change({ offset: Math.max(0, Number(choice.offset) + by) }) }, text);
    fill(node, show(page), page.total > PAGE && el("div", { class: "controls" },
      turn("Previous", -PAGE, offset === 0), turn("Next", PAGE, offset + PAGE >= page.total),
      `${count(offset + 1)} to ${count(offset + page[route].length)} of ${count(page.total)}`));
  }

  function change(what) {
    Object.assign(choice, { offset: "" }, what);
    if (node.isConnected) remember(Object.fromEntries(Object.entries(choice).map(([key, value]) => [key, value === defaults[key] ? "" : value])));
    // The next refresh reports a failure.
    return Promise.all([update(), changed()]).catch(() => {});
  }

  return {
    node, choice, change, update,
    field: (key, label) => el("input", { type: "search", name: key, placeholder: label, "aria-label": label, value: choice[key],
      input: (event) => change({ [key]: event.target.value }) }),
    menu: (key, label, options) => el("select", { "aria-label": label, change: (event) => change({ [key]: event.target.value }) },
      Object.entries(options).map(([value, text]) => el("option", { value, selected: value === choice[key] }, text))),
  };
}
