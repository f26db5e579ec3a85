// Sending a change, and what happens when it is not saved.
"use strict";

const failure = document.getElementById("failure");
const conflict = document.getElementById("conflict");
let resend = null;
// Changes that never arrived, each with its row. They are told of until sent again or dismissed.
const unsent = new Map();
const CHANGE = ["answers", "passages", "action", "toggle", "verdict"];
const nameOf = ({ path, formData }) => JSON.stringify([path, ...CHANGE.map((name) => formData.get(name))]);

function showUnsent() {
  const rows = new Set(unsent.values());
  for (const row of document.querySelectorAll("[data-item]")) row.classList.toggle("unsaved", rows.has(row.id));
  if (unsent.size && failure.hidden) showFailure(failure.dataset.earlier.replace("{count}", unsent.size));
}

function showFailure(text, canRetry = false) {
  failure.querySelector("span").textContent = text;
  failure.querySelector("#retry").hidden = !canRetry;
  failure.hidden = false;
  // A dialog covers the rest of the page.
  for (const place of document.querySelectorAll("dialog[open] [data-failure]")) place.textContent = text;
  for (const stale of document.querySelectorAll("main > .notice.success")) stale.remove();
}

// It presses the same button again, so that what has been typed since goes too.
function remember({ elt, triggeringEvent }) {
  resend = (overrule) => {
    const amend = (event) => overrule && event.detail.formData.set("overrule", overrule);
    elt.addEventListener("htmx:configRequest", amend, { once: true });
    if (triggeringEvent?.type === "submit") triggeringEvent.target.requestSubmit(triggeringEvent.submitter);
    else htmx.trigger(elt, triggeringEvent?.type ?? "click");
  };
}

function fail(requestConfig, reason, isPassing) {
  const isSave = requestConfig.verb === "post";
  if (isSave) remember(requestConfig);
  if (isSave && isPassing) unsent.set(nameOf(requestConfig), requestConfig.row);
  showFailure(isSave ? `${failure.dataset.notSaved} ${reason}` : reason, isSave && isPassing);
  showUnsent();
}

failure.querySelector("#dismiss").addEventListener("click", () => {
  failure.hidden = true;
  unsent.clear();
  showUnsent();
});
failure.querySelector("#retry").addEventListener("click", () => resend());

conflict.addEventListener("close", () => {
  if (conflict.returnValue === "mine") resend(conflict.dataset.revision);
  if (conflict.returnValue === "theirs") location.reload();
});

// htmx sends the button that was clicked last, which need not be the one that submits the form.
document.addEventListener("htmx:configRequest", ({ detail: { formData, triggeringEvent } }) => {
  if (triggeringEvent?.type !== "submit") return;
  const { target: form, submitter } = triggeringEvent;
  const meant = new FormData(form, submitter);
  for (const { name } of [...form.elements].filter((one) => one.matches("button[name]"))) {
    formData.delete(name);
    for (const value of meant.getAll(name)) formData.append(name, value);
  }
}, true);

document.addEventListener("htmx:configRequest", (event) => {
  // Read at each request, because signing in again in another tab changes it.
  // The last, as Django does, should an unpartitioned cookie linger beside the partitioned one.
  const token = document.cookie.match(/.*\bessaygrade_csrf=([^;]+)/);
  const { formData, headers } = event.detail;
  if (token) headers["X-CSRFToken"] = token[1];
  // The form's own token may be older, and Django would prefer it. It still tells pages apart.
  if (token && formData.has("csrfmiddlewaretoken")) {
    formData.set("rendering", formData.get("csrfmiddlewaretoken"));
    formData.delete("csrfmiddlewaretoken");
  }
  if (event.detail.verb === "post") failure.hidden = true;
});

// htmx looks for hx-swap when the reply comes. By then another reply may have taken the element off
// the page, and the default would put this one in place of its whole target.
document.addEventListener("htmx:beforeSend", ({ detail: { requestConfig: { elt } } }) => {
  const inherited = elt.closest("[hx-swap]")?.getAttribute("hx-swap");
  if (inherited) elt.setAttribute("hx-swap", inherited);
});

document.addEventListener("htmx:beforeSend", ({ detail: { requestConfig } }) => {
  const row = requestConfig.elt.closest("[data-item]") ?? document.querySelector("[data-item][aria-current]");
  requestConfig.row = row?.id;
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb === "post" && [200, 409, 422].includes(xhr.status)) unsent.delete(nameOf(requestConfig));
  if (unsent.size || document.querySelector(".unsaved")) setTimeout(showUnsent, htmx.config.defaultSettleDelay + 5);
});

window.addEventListener("beforeunload", (event) => {
  if (unsent.size) event.preventDefault();
});

document.addEventListener("htmx:responseError", (event) => {
  const { xhr, requestConfig } = event.detail;
  if (xhr.status === 409) {
    remember(requestConfig);
    conflict.querySelector("#conflict-reason").textContent = xhr.responseText;
    conflict.dataset.revision = xhr.getResponseHeader("Revision") ?? "";
    for (const part of conflict.querySelectorAll("[data-overruling]")) part.hidden = !conflict.dataset.revision;
    conflict.querySelector("[data-reloading]").hidden = Boolean(conflict.dataset.revision);
    conflict.returnValue = "";
    conflict.showModal();
    return;
  }
  const isExplained = (xhr.getResponseHeader("Content-Type") || "").startsWith("text/plain");
  const reason = isExplained ? xhr.responseText : failure.dataset.unexplained.replace("{status}", xhr.status);
  fail(requestConfig, reason, xhr.status !== 422);
});

document.addEventListener("htmx:sendError", (event) => {
  const { elt, requestConfig } = event.detail;
  if (elt.id === "upload") showFailure(failure.dataset.fileUnsent);
  else fail(requestConfig, failure.dataset.unreachable, true);
});
