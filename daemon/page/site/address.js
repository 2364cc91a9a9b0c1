// The reader's place, kept after the # of the address, so that Back and a reload find it again.
history.scrollRestoration = "manual";

// `name` is still percent-encoded.
export function place() {
  const [, kind = "", name = "", query = ""] = location.hash.match(/^#\/([a-z]*)\/?([^?]*)\??(.*)$/s) ?? [];
  return { kind, name, choices: Object.fromEntries(new URLSearchParams(query)) };
}

// Changes the address in place. A choice that is empty or zero is left out.
export function remember(changes) {
  const query = String(new URLSearchParams(Object.entries({ ...place().choices, ...changes }).filter(([, value]) => value)));
  const hash = (location.hash.split("?")[0] || "#/") + (query && `?${query}`);
  if (hash !== (location.hash || "#/")) history.replaceState(null, "", hash);
}

let following = false;
let timer;
const saveScroll = () => following && remember({ y: Math.round(scrollY) });
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(saveScroll, 200);
});
addEventListener("click", saveScroll, { capture: true });

// A view that is still empty has no place to keep.
export function leaveScroll() {
  following = false;
  scrollTo(0, 0);
}

export function resumeScroll() {
  if (following) return;
  following = true;
  if (place().choices.y) scrollTo(0, Number(place().choices.y));
}
