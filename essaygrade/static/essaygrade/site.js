// Requests, failures and small controls on every page.
"use strict";

const failure = document.getElementById("failure");

function showFailure(text) {
  failure.querySelector("span").textContent = text;
  failure.hidden = false;
  for (const stale of document.querySelectorAll("main > .notice.success")) stale.remove();
}

failure.querySelector("button").addEventListener("click", () => { failure.hidden = true; });

document.addEventListener("htmx:configRequest", (event) => {
  // Read at each request, because signing in again in another tab changes it.
  // The last, as Django does, should an unpartitioned cookie linger beside the partitioned one.
  const token = document.cookie.match(/.*\bessaygrade_csrf=([^;]+)/);
  if (token) event.detail.headers["X-CSRFToken"] = token[1];
  if (event.detail.verb === "post") failure.hidden = true;
});

// The chosen files go as one part with a list of their paths and sizes. As separate parts they
// would lose their folders, and a large class would pass the server's limit on their number.
document.addEventListener("htmx:configRequest", (event) => {
  const { elt: form, formData } = event.detail;
  if (form.id !== "upload") return;
  const files = [...form.querySelectorAll("[type=file]")].flatMap((picker) => [...picker.files]);
  const bundle = new Blob(files);
  if (bundle.size > Number(form.dataset.maxBytes)) {
    event.preventDefault();
    form.querySelector("#preview").replaceChildren();
    showFailure(form.dataset.tooLarge);
  } else if (files.length) {
    const listed = files.map((file) => [file.webkitRelativePath || file.name, file.size]);
    formData.set("file", bundle, "bundle");
    formData.set("bundled", JSON.stringify(listed));
  }
});

document.addEventListener("change", (event) => {
  if (event.target.type !== "file") return;
  for (const picker of event.target.form.querySelectorAll("[type=file]")) {
    if (picker !== event.target) picker.value = "";
  }
}, true);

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

function setOpen(toggle, open) {
  const panel = document.getElementById(toggle.getAttribute("aria-controls"));
  panel.hidden = !open;
  toggle.setAttribute("aria-expanded", String(open));
  return panel;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The page moves on after a save, so a double click's second half would hit another student.
  if (event.detail > 1 && button.name) event.preventDefault();
  else if (button.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  else if (button.hasAttribute("aria-controls")) {
    setOpen(button, button.getAttribute("aria-expanded") === "false").querySelector(".points").focus();
  }
});

// Choosing the same file again, after mending it, counts as a cancel rather than a change.
document.addEventListener("cancel", (event) => {
  if (event.target.files?.length) event.target.dispatchEvent(new Event("change", { bubbles: true }));
}, true);

document.addEventListener("change", (event) => {
  const { ticks } = event.target.dataset;
  if (!ticks) return;
  for (const box of document.getElementsByName(ticks)) box.checked = event.target.checked;
});
