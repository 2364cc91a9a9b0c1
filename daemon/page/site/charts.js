// Sparklines, and uPlot charts that follow the colour scheme and their card's width.
import { clock, count, el } from "./parts.js";

const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function sparkline(values) {
  const known = values.map((value, i) => [i, value]).filter(([, value]) => value != null);
  if (known.length < 2) return "";
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  // A lag of a few records should look flat.
  const top = Math.max(100, ...known.map(([, value]) => value));
  const svg = make("svg", { class: "spark", width: 124, height: 22, role: "img",
    "aria-label": `lag from ${count(known[0][1])} to ${count(known.at(-1)[1])}` });
  svg.append(make("polyline", { points: known.map(([i, value]) => `${2 + i * 4},${20 - (18 * value) / top}`).join(" ") }));
  return svg;
}

// `lines` are [label, field of a sample]. Marks are times, drawn as dashed uprights.
export function chart(title, lines) {
  const holder = el("div", { role: "img", "aria-label": title });
  const axis = { stroke: colour("--muted"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  let marks = [];
  const drawMarks = ({ ctx, bbox, valToPos }) => {
    ctx.save();
    ctx.strokeStyle = colour("--critical")();
    ctx.lineWidth = devicePixelRatio;
    ctx.setLineDash([3, 4]);
    ctx.beginPath();
    for (const x of marks.map((time) => valToPos(time, "x", true))) {
      if (x < bbox.left || x > bbox.left + bbox.width) continue;
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
    }
    ctx.stroke();
    ctx.restore();
  };
  const plot = new uPlot({
    width: 300,
    height: 180,
    cursor: { drag: { x: false } },
    legend: { live: false },
    scales: { y: { range: (_, _low, high) => [0, Math.max(high, 1) * 1.1] } },
    axes: [{ ...axis, size: 30, space: 90, values: (_, ticks) => ticks.map((time) => clock(time * 1000)) },
      { ...axis, values: (_, ticks) => ticks.map(compact.format) }],
    series: [{}, ...lines.map(([label], i) =>
      ({ label, width: 2, stroke: colour(i ? "--second" : "--link"), dash: i ? [6, 3] : [], points: { show: false } }))],
    hooks: { draw: [drawMarks] },
  }, [[], ...lines.map(() => [])], holder);
  const sizer = new ResizeObserver(() => requestAnimationFrame(() => plot.setSize({ width: holder.clientWidth, height: 180 })));
  sizer.observe(holder);
  return {
    node: el("div", { class: "card" }, el("h3", {}, title), holder),
    update(samples, times = []) {
      marks = times.map((time) => Date.parse(time) / 1000);
      plot.setData([samples.map((sample) => Date.parse(sample.at) / 1000), ...lines.map(([, field]) => samples.map((s) => s[field]))]);
    },
    close() {
      sizer.disconnect();
      plot.destroy();
    },
  };
}
