// Keeps what a grader has typed but not saved, and the keyboard's place: through a refresh of
// part of the page, and against leaving it.
"use strict";

let sentForm = null;
let kept = [];
let focusedItem = null;

const fieldsOf = (scope) => [...scope.querySelectorAll("input:not([type]), textarea")];

function drafts() {
  const fields = [...document.querySelectorAll("form[hx-post]")].flatMap(fieldsOf);
  return fields.filter((field) => field.form !== sentForm && field.value !== field.defaultValue);
}

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  const { elt, verb, formData } = requestConfig;
  sentForm = xhr.status === 200 && verb === "post" ? elt : null;
  if (sentForm?.hasAttribute("data-autosave")) {
    // Typing may have gone on meanwhile, so only what was sent counts as saved.
    for (const field of fieldsOf(elt)) {
      const typed = field.value;
      if (formData.has(field.name)) field.defaultValue = formData.get(field.name);
      if (field.value !== typed) field.value = typed;
    }
    sentForm = null;
  }
  kept = drafts().filter((field) => field.id);
  focusedItem = document.activeElement.closest("[data-item]")?.id;
});

document.addEventListener("htmx:afterSwap", () => {
  for (const old of kept.splice(0)) {
    const field = document.getElementById(old.id);
    if (!field || field === old) continue;
    field.value = old.value;
    field.closest("details")?.setAttribute("open", "");
    const panel = field.closest(".more");
    if (panel) setOpen(document.querySelector(`[aria-controls="${panel.id}"]`), true);
  }
  if (focusedItem && document.activeElement === document.body) {
    document.getElementById(focusedItem)?.focus({ preventScroll: true });
  }
});

document.addEventListener("input", () => { sentForm = null; });

window.addEventListener("beforeunload", (event) => {
  if (drafts().length) event.preventDefault();
});
