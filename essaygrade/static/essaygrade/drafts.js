// Keeps what a grader has typed but not saved: through a refresh of part of the page, and
// against leaving it.
"use strict";

let sentForm = null;
let kept = [];
let focusedGroup = null;

function drafts() {
  const fields = document.querySelectorAll("form[hx-post] :is(input:not([type]), textarea)");
  return [...fields].filter((field) => field.form !== sentForm && field.value !== field.defaultValue);
}

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  sentForm = xhr.status === 200 && requestConfig.verb === "post" ? requestConfig.elt : null;
  kept = drafts().filter((field) => field.id);
  focusedGroup = document.activeElement.closest(".group")?.id;
});

document.addEventListener("htmx:afterSwap", () => {
  for (const old of kept.splice(0)) {
    const field = document.getElementById(old.id);
    if (!field || field === old) continue;
    field.value = old.value;
    const panel = field.closest(".more");
    if (panel) setOpen(document.querySelector(`[aria-controls="${panel.id}"]`), true);
  }
  if (focusedGroup && document.activeElement === document.body) {
    document.querySelector(`#${focusedGroup} button:not([hidden])`)?.focus({ preventScroll: true });
  }
});

document.addEventListener("input", () => { sentForm = null; });

window.addEventListener("beforeunload", (event) => {
  if (drafts().length) event.preventDefault();
});
