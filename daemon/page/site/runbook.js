// Shows docs/runbook.md, which keeps to headings, paragraphs, lists, `code` and **bold**.
import { el } from "./parts.js";

const inline = (text) => text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((piece, i) =>
  i % 2 === 0 ? piece : piece[0] === "`" ? el("code", {}, piece.slice(1, -1)) : el("strong", {}, piece.slice(2, -2)));

const block = (text) =>
  text.startsWith("- ") ? el("ul", {}, text.slice(2).split("\n- ").map((item) => el("li", {}, inline(item)))) : el("p", {}, inline(text));

export function runbookView(main, name) {
  const holder = el("section", {}, el("h1", {}, "Runbook"));
  main.append(holder);
  document.title = "Runbook · lagwatch";
  fetch("runbook.md").then((reply) => reply.text()).then((text) => {
    const sections = text.split("\n## ").slice(1).map((section) => section.trim().split("\n\n"));
    const chosen = sections.filter(([title]) => title === name);
    holder.append(...(chosen.length ? chosen : sections).map(([title, ...blocks]) =>
      el("article", { class: "card" }, el("h3", {}, title), blocks.map(block))));
  });
  return { update() {} };
}
