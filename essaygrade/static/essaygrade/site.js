"use strict";

const failure = document.getElementById("failure");

function showFailure(text) {
  failure.querySelector("span").textContent = text;
  failure.hidden = false;
}

failure.querySelector("button").addEventListener("click", () => { failure.hidden = true; });

document.addEventListener("htmx:configRequest", (event) => {
  // Read at each request, because signing in again in another tab changes it.
  const token = document.cookie.match(/(?:^|; )essaygrade_csrf=([^;]+)/);
  if (token) event.detail.headers["X-CSRFToken"] = token[1];
  if (event.detail.verb === "post") failure.hidden = true;
});

document.addEventListener("htmx:responseError", (event) => {
  const { xhr, requestConfig } = event.detail;
  const isExplained = (xhr.getResponseHeader("Content-Type") || "").startsWith("text/plain");
  const reason = isExplained ? xhr.responseText : `The site answered ${xhr.status}. Reload the page.`;
  showFailure(requestConfig.verb === "post" ? `Not saved. ${reason}` : reason);
});

document.addEventListener("htmx:sendError", (event) => {
  const { elt, requestConfig } = event.detail;
  if (elt.id === "upload") {
    showFailure("The file could not be sent. If you have edited it since, choose it again.");
  } else {
    showFailure(`${requestConfig.verb === "post" ? "Not saved. " : ""}The site cannot be reached.`);
  }
});

document.addEventListener("htmx:oobAfterSwap", (event) => {
  if (event.detail.target.id !== "new-predictions") return;
  for (const prediction of document.querySelectorAll("#new-predictions [data-slots]")) {
    for (const id of prediction.dataset.slots.split(" ")) {
      const slot = document.getElementById(id);
      if (slot) slot.innerHTML = prediction.innerHTML;
    }
  }
});

document.addEventListener("click", (event) => {
  // Lists move after a decision, so a double click's second half would hit another sentence.
  if (event.detail > 1 && event.target.matches("button[name=verdict]")) event.preventDefault();

  const toggle = event.target.closest("button[aria-controls]");
  if (toggle) {
    const panel = document.getElementById(toggle.getAttribute("aria-controls"));
    panel.hidden = !panel.hidden;
    toggle.setAttribute("aria-expanded", String(!panel.hidden));
    if (!panel.hidden) panel.querySelector("input").focus();
  }
});

// Choosing the same file again, after mending it, counts as a cancel rather than a change.
document.addEventListener("cancel", (event) => {
  if (event.target.files?.length) event.target.dispatchEvent(new Event("change", { bubbles: true }));
}, true);

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
