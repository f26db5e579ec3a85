// The matrix's evidence dialog.
"use strict";

const evidence = document.getElementById("evidence");
let openCell = null;

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target !== evidence || evidence.open) return;
  openCell = event.detail.requestConfig.path;
  evidence.showModal();
});

// A decision replaces the cell's row, so the browser has nothing to give the focus back to.
evidence?.addEventListener("close", () => document.querySelector(`[hx-get="${openCell}"]`)?.focus());
