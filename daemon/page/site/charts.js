// Sparklines, and uPlot charts that follow the colour scheme and their card's width.
import { count, duration, el, moment } from "./parts.js";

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

const seconds = (time) => Date.parse(time) / 1000;

// As short as tells the ticks apart, so that several fit on a phone.
function tickLabels(plot, ticks, _axis, _space, step) {
  const day = { month: "short", day: "numeric" };
  const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", second: step < 60 ? "2-digit" : undefined };
  const dateOf = (tick) => new Date(tick * 1000);
  return ticks.map((tick, i) => (step >= 86400 || (i > 0 && dateOf(tick).getDate() !== dateOf(ticks[i - 1]).getDate())
    ? dateOf(tick).toLocaleDateString("en", day) : dateOf(tick).toLocaleTimeString("en", time)));
}

// The line breaks between two samples if much of the time between them is a gap.
function rowsOf(samples, gaps, fields) {
  return samples.flatMap((sample, i) => {
    const [before, at] = [i ? seconds(samples[i - 1].at) : Infinity, seconds(sample.at)];
    const broken = gaps.some(([from, to]) => i > 0 && Math.min(to, at) - Math.max(from, before) > (at - before) / 3);
    return [...(broken ? [[(before + at) / 2, ...fields.map(() => null)]] : []), [at, ...fields.map((field) => sample[field])]];
  });
}

// `lines` are [label, field of a sample]. Marks are times, drawn as dashed uprights. Gaps are
// stretches with no reading, which are painted over.
export function chart(title, lines) {
  const holder = el("div", { role: "img", "aria-label": title });
  const caption = el("p", { class: "muted caption" });
  const axis = { stroke: colour("--muted"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  let marks = [];
  let gaps = [];
  const drawGaps = ({ ctx, bbox, valToPos }) => {
    ctx.fillStyle = colour("--gap")();
    for (const gap of gaps) {
      const [left, right] = gap.map((time) => Math.min(Math.max(valToPos(time, "x", true), bbox.left), bbox.left + bbox.width));
      ctx.fillRect(left, bbox.top, right - left, bbox.height + devicePixelRatio);
    }
  };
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
    padding: [8, 28, 0, 0],
    cursor: { drag: { x: false } },
    legend: { live: false, show: lines.length > 1 },
    scales: { y: { range: (_, _low, high) => [0, Math.max(high, 1) * 1.1] } },
    axes: [{ ...axis, size: 30, space: 70, values: tickLabels },
      { ...axis, values: (_, ticks) => ticks.map(compact.format) }],
    series: [{}, ...lines.map(([label], i) =>
      ({ label, width: 2, stroke: colour(i ? "--second" : "--link"), dash: i ? [6, 3] : [], points: { show: false } }))],
    hooks: { draw: [drawGaps, drawMarks] },
  }, [[], ...lines.map(() => [])], holder);
  const sizer = new ResizeObserver(() => requestAnimationFrame(() => plot.setSize({ width: holder.clientWidth, height: 180 })));
  sizer.observe(holder);
  return {
    node: el("div", { class: "card" }, el("h3", {}, title), holder, caption),
    update(samples, unseen, { meaning, times } = { times: [] }) {
      if (samples.length === 0) return;
      marks = times.map(seconds);
      gaps = unseen.map(({ from, to }) => [seconds(from), seconds(to)]).filter(([, to]) => to > seconds(samples[0].at));
      const rows = rowsOf(samples, gaps, lines.map(([, field]) => field));
      plot.setData(rows[0].map((_, column) => rows.map((row) => row[column])));
      const text = `From ${moment(samples[0].at)}.${marks.length ? ` Dashed uprights are ${meaning}.` : ""}` +
        (gaps.length ? ` Grey: no reading for ${duration(Math.round(gaps.reduce((sum, [from, to]) => sum + to - from, 0)))}.` : "");
      if (caption.textContent !== text) caption.textContent = text;
    },
    close() {
      sizer.disconnect();
      plot.destroy();
    },
  };
}
