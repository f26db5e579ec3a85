// Uploads and small controls on every page.
"use strict";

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

function setOpen(toggle, open) {
  const panel = document.getElementById(toggle.getAttribute("aria-controls"));
  panel.hidden = !open;
  toggle.setAttribute("aria-expanded", String(open));
  return panel;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button, [data-confirm]");
  if (!button) return;
  // The page moves on after a save, so a double click's second half would hit another student.
  if (event.detail > 1 && button.name) event.preventDefault();
  else if (button.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  else if (button.hasAttribute("aria-controls")) {
    setOpen(button, button.getAttribute("aria-expanded") === "false").querySelector("input:not([type=hidden]), textarea")?.focus();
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

// An LMS closes its registration window on this message.
document.getElementById("finish")?.addEventListener("click", () => {
  (window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});

// The browser would drop the first reply for the second, and some replies are shown only once.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (event.timeStamp - form.sentAt < 1000 && form.sentBy === event.submitter) event.preventDefault();
  else Object.assign(form, { sentAt: event.timeStamp, sentBy: event.submitter });
});
