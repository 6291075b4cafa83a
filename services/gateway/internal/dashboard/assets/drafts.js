// Keeps each <form data-draft="KEY"> in this tab while it is typed into, until it has been sent.

/**
 * @typedef {object} Draft
 * @property {[string, string][]} fields All that the form would submit.
 * @property {boolean} submitted The next page is the response to this form.
 */

const maxDrafts = 20;
const { account, succeeded, posted } = document.body.dataset;
// With this prefix, forms.js forgets the drafts once another person uses the tab.
const storagePrefix = "replyslip-drafts/";
const storageKey = `${storagePrefix}${account}/whole`;

// The pages for signing in and for errors have no account, and leave the drafts for the page after them.
if (account) {
  resume();
  document.addEventListener("input", ({ target }) => keep(target, false));
  document.addEventListener("submit", ({ target, submitter }) => {
    if (submitter?.getAttribute("value") === "sign-out") forgetAll();
    else keep(target, true);
  });
}

/** @returns {Map<string, Draft>} The oldest comes first. */
function read() {
  try {
    return new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
  } catch {
    return new Map();
  }
}

/** @param {Map<string, Draft>} drafts */
function write(drafts) {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([...drafts].slice(-maxDrafts)));
  } catch {
    // The storage is full or turned off. The form works all the same.
  }
}

function forgetAll() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(storagePrefix)) sessionStorage.removeItem(key);
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {[string, string][]}
 */
function fieldsOf(form) {
  // A draft keeps the ids of uploaded files, and nothing of the field that chooses them.
  return [...new FormData(form)].filter(([, value]) => !(value instanceof File)).map(([name, value]) => [name, String(value)]);
}

/**
 * @param {EventTarget | null} target A form, or something in it.
 * @param {boolean} submitted
 */
function keep(target, submitted) {
  const form = target instanceof Element && target.closest("form[data-draft]");
  if (!(form instanceof HTMLFormElement)) return;
  form.setAttribute("data-typed", "");
  const key = form.getAttribute("data-draft") ?? "";
  const drafts = read();
  drafts.delete(key);
  write(drafts.set(key, { fields: fieldsOf(form), submitted }));
}

/**
 * @param {Document} page
 * @param {string} key
 * @returns {HTMLFormElement | null}
 */
function formIn(page, key) {
  return page.querySelector(`form[data-draft="${CSS.escape(key)}"]`);
}

/** Drops the draft that has just been sent, and brings back the others of this page. */
function resume() {
  const drafts = read();
  for (const [key, draft] of drafts) {
    const form = formIn(document, key);
    if (draft.submitted && succeeded) {
      drafts.delete(key);
    } else if (form && draft.submitted && posted) {
      // The relay has drawn the form as it was submitted, perhaps with another row.
      draft.fields = fieldsOf(form);
      form.setAttribute("data-typed", "");
    } else if (form) {
      void restore(form, key, draft);
    }
    draft.submitted = false;
  }
  write(drafts);
}

/**
 * @param {HTMLFormElement} blank
 * @param {string} key
 * @param {Draft} draft
 */
async function restore(blank, key, draft) {
  if (JSON.stringify(fieldsOf(blank)) === JSON.stringify(draft.fields)) return;
  let form = blank;
  if (!blank.hasAttribute("data-fixed")) {
    // What she typed meanwhile would be lost.
    blank.inert = true;
    form = (await redrawn(key, draft).catch(() => null)) ?? blank;
    blank.inert = false;
  }
  if (form === blank) fill(form, draft);
  else blank.replaceWith(form);

  form.setAttribute("data-typed", "");
  form.closest("details")?.setAttribute("open", "");
  const note = document.createElement("p");
  note.className = "note busy beside";
  note.role = "status";
  note.textContent = "Your draft is back. It has not been sent.";
  form.prepend(note);
  document.dispatchEvent(new Event("swapped"));
}

/**
 * Has the relay draw the form for a draft, since only the relay knows what its rows look like.
 * @param {string} key
 * @param {Draft} draft
 */
async function redrawn(key, draft) {
  const body = new URLSearchParams(draft.fields);
  body.set("do", "redraw");
  const here = /** @type {string} */ (document.body.dataset.here);
  const response = await fetch(here, { method: "POST", body, signal: AbortSignal.timeout(25_000) });
  return formIn(new DOMParser().parseFromString(await response.text(), "text/html"), key);
}

/**
 * Fills in the fields that the form has. That is all of them if it is data-fixed, and so has no rows to add.
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 */
function fill(form, draft) {
  const typed = new URLSearchParams(draft.fields);
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("input:not([type=hidden], [type=file]), select, textarea"));
  for (const field of fields) {
    if (field.matches("[type=checkbox], [type=radio]")) field.checked = typed.getAll(field.name).includes(field.value);
    else field.value = typed.get(field.name) ?? field.value;
  }
}
