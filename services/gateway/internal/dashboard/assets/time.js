// Fills in the browser's time zone, and says what a cron means while it is typed.

/** @typedef {{cron_in_words: string, timezone: string, next: {in_words: string}[]}} Timing */

const here = /** @type {string} */ (document.body.dataset.here);
const workspace = new URL(here, location.href).searchParams.get("workspace") ?? "";
const typingPauseMs = 300;
const shownTimes = 3;

let pause = 0;
let asking = new AbortController();

prepare();
// A draft that comes back replaces its form.
document.addEventListener("swapped", prepare);
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element) || !target.matches("[name=cron], [name=timezone]")) return;
  clearTimeout(pause);
  pause = window.setTimeout(explainCron, typingPauseMs);
});

/**
 * @param {string} name
 * @returns {HTMLInputElement | null}
 */
function field(name) {
  return document.querySelector(`input[name=${name}]`);
}

function prepare() {
  const zone = field("timezone");
  if (!zone) return;
  // In a form that has come back, a blank zone means UTC to a time that is there already.
  const hasTime = field("cron")?.value || field("not_before")?.value;
  if (!zone.value && !hasTime) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  zone.list?.replaceChildren(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => new Option(name)));
  void explainCron();
}

async function explainCron() {
  const meaning = document.getElementById("cron-meaning");
  const cron = field("cron")?.value.trim();
  asking.abort();
  if (!meaning || !cron) return meaning?.replaceChildren();

  const { signal } = (asking = new AbortController());
  const query = new URLSearchParams({ cron, timezone: field("timezone")?.value.trim() || "UTC", workspace });
  /** @type {{timing?: Timing, error?: {message: string}} | null} */
  const reply = await fetch(`/api/v1/schedule-preview?${query}`, { signal })
    .then((response) => response.json())
    .catch(() => null);
  if (signal.aborted) return;
  if (reply?.timing) meaning.replaceChildren(...describe(reply.timing));
  else meaning.textContent = reply?.error?.message ?? "";
}

/** @param {Timing} timing */
function describe({ cron_in_words, timezone, next }) {
  const times = document.createElement("ol");
  times.ariaLabel = "Next times";
  times.append(...next.slice(0, shownTimes).map((tick) => element("li", tick.in_words)));
  return [element("strong", `${cron_in_words} (${timezone})`), times];
}

/**
 * @param {string} tag
 * @param {string} textContent
 */
function element(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}
