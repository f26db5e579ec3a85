// The matrix's evidence dialog, and the keyboard's place in a review.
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

// The keys that confirm and reject need a row to act on.
const focusFirstCandidate = () => document.getElementById("match-open-1")?.focus({ preventScroll: true });
focusFirstCandidate();
document.addEventListener("htmx:afterSettle", () => document.activeElement === document.body && focusFirstCandidate());

// A neutral argument has no points, so each of the two fields follows the other.
document.addEventListener("input", ({ target }) => {
  const { stance, points } = target.form?.elements ?? {};
  if (!stance || !points) return;
  if (target === stance && stance.value === "neutral") points.value = "0";
  if (target === points && stance.value === "neutral" && /[1-9]/.test(points.value)) {
    stance.value = /^\s*[-−]/.test(points.value) ? "unwanted" : "wanted";
  }
});
