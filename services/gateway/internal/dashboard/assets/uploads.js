// Uploads a file as soon as it is chosen, so that it shows its progress and a draft can keep it.
// Without this, the form uploads its files when it is sent.

/** @typedef {{file?: {id: string, name: string, size: number}, message?: string}} Outcome */

const here = /** @type {string} */ (document.body.dataset.here);
const workspace = new URL(here, location.href).searchParams.get("workspace") ?? "";

/** Files go one at a time, which leaves the browser's other connections to the page. */
let queue = Promise.resolve();

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches(".file-picker [type=file]")) return;
  const picker = /** @type {Element} */ (target.closest(".file-picker"));
  for (const problem of picker.querySelectorAll(".problem")) problem.remove();
  target.removeAttribute("aria-invalid");
  target.removeAttribute("aria-describedby");
  for (const file of target.files ?? []) add(picker, file);
  target.value = "";
});

// The browser can point at an unfinished upload only if that is in sight.
document.addEventListener("invalid", ({ target }) => {
  if (target instanceof Element) target.closest(".file-picker")?.closest("details")?.setAttribute("open", "");
}, { capture: true });

/**
 * Lists a file, and uploads it when its turn comes. Unticking it meanwhile gives it up.
 * @param {Element} picker
 * @param {File} file
 */
function add(picker, file) {
  const { content } = /** @type {HTMLTemplateElement} */ (picker.querySelector("template"));
  const row = /** @type {Element} */ (document.importNode(content, true).firstElementChild);
  const box = /** @type {HTMLInputElement} */ (row.querySelector("input"));
  const name = /** @type {Element} */ (row.querySelector("bdi"));
  const state = /** @type {Element} */ (row.querySelector("small"));
  name.textContent = file.name;
  state.textContent = "Waiting";
  // Until it has an id, the file is in no draft, and it keeps the form from being sent without it.
  box.name = "";
  box.setCustomValidity("This file is still being uploaded. Wait for it, or untick it.");
  row.setAttribute("aria-busy", "true");
  picker.querySelector(".attached")?.append(row);

  const givenUp = new AbortController();
  const giveUp = () => {
    givenUp.abort();
    row.remove();
    /** @type {HTMLElement} */ (picker.querySelector("[type=file]")).focus();
  };
  box.addEventListener("change", giveUp);

  queue = queue.then(async () => {
    const refusal = await refusalOfSize(file.size);
    if (givenUp.signal.aborted) return;
    const outcome = refusal ?? (await upload(file, givenUp.signal, (percent) => (state.textContent = `Uploading, ${percent}%`)));
    if (givenUp.signal.aborted) return;
    if (!outcome.file) {
      row.replaceWith(problemWith(file, outcome));
      return;
    }
    box.removeEventListener("change", giveUp);
    box.name = "files";
    box.value = outcome.file.id;
    box.setCustomValidity("");
    name.textContent = outcome.file.name;
    state.textContent = fileSize(outcome.file.size);
    row.removeAttribute("aria-busy");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

/**
 * A browser reads the relay's refusal only once it has sent the whole file, so this asks for the limits first.
 * If they cannot be read, the upload goes ahead and the relay decides.
 * @param {number} size
 * @returns {Promise<Outcome | null>}
 */
async function refusalOfSize(size) {
  const me = await fetch(`/api/v1/auth/me?${new URLSearchParams({ workspace })}`, { signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json())
    .catch(() => null);
  if (!me?.workspace) return null;
  if (me.max_file_bytes && size > me.max_file_bytes) {
    return { message: `A file may have at most ${fileSize(me.max_file_bytes)}. Compress or split this one.` };
  }
  const { limits, usage } = me.workspace;
  const room = Math.max(0, limits.stored_bytes - usage.stored_bytes);
  if (limits.stored_bytes && size > room) {
    return { message: `This workspace's plan has room for ${fileSize(room)} more. Delete closed tasks, or ask the relay's operator for another plan.` };
  }
  return null;
}

/**
 * It takes XMLHttpRequest, because fetch reports no progress. It never rejects.
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(percent: number) => void} showProgress
 * @returns {Promise<Outcome>}
 */
function upload(file, signal, showProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/v1/files?${new URLSearchParams({ name: file.name, workspace })}`);
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded, total }) => showProgress(Math.floor((100 * loaded) / (total || 1))));
    request.addEventListener("loadend", () => resolve(outcomeOf(request)));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * A proxy's refusal, or a lost connection, has no JSON.
 * @param {XMLHttpRequest} request
 * @returns {Outcome}
 */
function outcomeOf({ status, response }) {
  if (status === 401) return { message: "You are signed out. Reload the page to sign in." };
  // A plan's refusal is flat, and every other is nested.
  if (response) return { file: response.file, message: response.message ?? response.error?.message };
  return { message: status === 413 ? "It is too large." : "The relay could not be reached. Add it again." };
}

/**
 * @param {File} file
 * @param {Outcome} outcome
 */
function problemWith(file, { message }) {
  const problem = document.createElement("p");
  problem.className = "problem";
  problem.textContent = `“${file.name}” was not uploaded. ${message ?? ""}`;
  return problem;
}

/**
 * Writes a size as fileSize in format.go does.
 * @param {number} bytes
 */
function fileSize(bytes) {
  if (bytes < 1024) return bytes === 1 ? "1 byte" : `${bytes.toLocaleString("en")} bytes`;
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Math.floor((10 * bytes) / 1024 ** power) / 10} ${["KiB", "MiB", "GiB"][power - 1]}`;
}
