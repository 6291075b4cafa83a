// Keeps a page current: at each server-sent event it loads the page again, and swaps the [data-live] regions that differ.

const here = /** @type {string} */ (document.body.dataset.here);
const tickMs = Number(document.body.dataset.tickSeconds) * 1000;
const connection = /** @type {HTMLElement} */ (document.getElementById("connection"));
const workspace = new URL(here, location.href).searchParams.get("workspace") ?? "";
const focusable = "a, button, input, select, textarea, summary, [tabindex]";

/** The HTML of each region as the server last sent it, by id. */
const sent = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.outerHTML]));
/** A refused form counts as edited, since only this response has what was typed into it. */
const edited = new WeakSet(document.querySelectorAll(`[data-live]:has([name=do][value="${CSS.escape(document.body.dataset.refused ?? "")}"])`));

/** @type {EventSource | undefined} */
let events;
let loading = false;
let stale = false;
let loadedAt = 0;

document.addEventListener("input", ({ target }) => {
  const region = target instanceof Element && target.closest("[data-live]");
  if (region) edited.add(region);
});
// A browser has six connections for all its tabs, so a hidden one gives its own up.
document.addEventListener("visibilitychange", connect);
connect();

function connect() {
  events?.close();
  if (document.hidden) return;
  const source = (events = new EventSource(`/api/v1/events?${new URLSearchParams({ workspace })}`));
  source.addEventListener("open", refresh);
  source.addEventListener("tasks", refresh);
  source.addEventListener("tick", () => Date.now() - loadedAt >= tickMs && refresh());
  source.addEventListener("error", () => {
    showConnected(false);
    // The browser tries again by itself, except after an error status.
    if (source.readyState === EventSource.CLOSED) refresh().then(() => setTimeout(connect, 2000));
  });
}

/** @param {boolean} connected */
function showConnected(connected) {
  const trouble = document.getElementById("refusal") ? "Paused" : "Reconnecting…";
  const text = connected ? "Live" : trouble;
  if (connection.textContent !== text) connection.textContent = text;
  connection.className = `connection ${connected ? "good" : "warn"}`;
}

async function refresh() {
  stale = true;
  if (loading) return;
  for (loading = true; stale; ) {
    stale = false;
    showConnected((await load().catch(() => false)) && events?.readyState === EventSource.OPEN);
  }
  loading = false;
}

async function load() {
  // A part that is data-kept never changes, so the relay need not read it again.
  const kept = new Map([...document.querySelectorAll("[data-kept]")].map((part) => [part.getAttribute("data-kept"), part]));
  const headers = { "Replyslip-Kept": [...kept.keys()].join() };
  const response = await fetch(here, { headers, signal: AbortSignal.timeout(25_000) });
  if (response.redirected) {
    document.dispatchEvent(new Event("signedout"));
    location.assign(response.url);
  }
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const refusal = fresh.getElementById("refusal");
  if (response.ok || refusal) showRefusal(refusal);
  if (!response.ok) return false;
  for (const part of fresh.querySelectorAll("[data-kept]")) {
    const known = kept.get(part.getAttribute("data-kept"));
    if (known) part.replaceWith(fresh.importNode(known, true));
  }
  holdingStill(() => fresh.querySelectorAll("[data-live]").forEach(swap));
  loadedAt = Date.now();
  return true;
}

/**
 * Keeps the field that is being typed into where it is on the screen, while what stands above it changes. It does the
 * same for buttons in sight that answer with one tap.
 * @param {() => void} change
 */
function holdingStill(change) {
  const held = document.querySelector(":is(input, select, textarea):focus") ?? document.querySelector(".sf-buttons");
  const top = held?.getBoundingClientRect().top ?? 0;
  change();
  if (top < innerHeight && held?.checkVisibility()) scrollBy(0, held.getBoundingClientRect().top - top);
}

/**
 * Says why the page is no longer kept current, as after a switch in another tab. The page stays, with what is typed.
 * @param {HTMLElement | null} refusal
 */
function showRefusal(refusal) {
  const shown = document.getElementById("refusal");
  if (shown?.textContent === refusal?.textContent) return;
  shown?.remove();
  if (!refusal) return;
  refusal.classList.add("note", "warn");
  refusal.role = "alert";
  document.querySelector("main")?.prepend(refusal);
}

/**
 * Keeps the region's focus, and its folds as they are.
 * @param {Element} fresh
 */
function swap(fresh) {
  const shown = document.getElementById(fresh.id);
  if (!shown || sent.get(fresh.id) === fresh.outerHTML || isInUse(shown)) return;
  sent.set(fresh.id, fresh.outerHTML);
  const folds = shown.querySelectorAll("details");
  fresh.querySelectorAll("details").forEach((fold, i) => (fold.open = folds[i]?.open ?? fold.open));
  const focused = shown.contains(document.activeElement) && nameOf(/** @type {Element} */ (document.activeElement));
  shown.replaceWith(fresh);
  document.dispatchEvent(new Event("swapped"));
  const successor = [...fresh.querySelectorAll(focusable)].find((element) => nameOf(element) === focused);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Reports whether a swap would lose typed text, a selection, or a click that has begun.
 * @param {Element} region
 */
function isInUse(region) {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (region.querySelectorAll("input:not([type=hidden]), select, textarea"));
  const selection = getSelection();
  return (
    ((edited.has(region) || region.querySelector("[data-typed]") !== null) && [...fields].some((field) => field.value)) ||
    (selection?.isCollapsed === false && selection.containsNode(region, true)) ||
    region.querySelector(":is(a, button):active") !== null
  );
}

/**
 * Tells a control from its neighbours in a list whose order changes.
 * @param {Element} element
 */
function nameOf(element) {
  const subject = element.closest("form")?.querySelector("[type=hidden]");
  return [element.tagName, subject?.getAttribute("value"), ...["href", "name", "value"].map((name) => element.getAttribute(name))].join();
}
