// The matrix's evidence dialog, and the keyboard's place among clusters and in a review.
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

// The next sentences take the place of those confirmed, and are read from the top.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (xhr.status !== 200 || requestConfig.triggeringEvent?.submitter?.id !== "confirm-shown") return;
  document.addEventListener("htmx:afterSettle", () => {
    focusFirstCandidate();
    scrollTo(0, 0);
  }, { once: true });
});

// Once a cluster is named or dismissed, the keys are for the next one that is neither.
let decidedCluster = null;
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb === "post" && xhr.status === 200) decidedCluster = requestConfig.elt.closest(".cluster")?.id;
});
document.addEventListener("htmx:afterSettle", () => {
  const card = decidedCluster && document.getElementById(decidedCluster);
  if (!card) return;
  decidedCluster = null;
  const cards = [...document.querySelectorAll(".cluster")];
  (cards.slice(cards.indexOf(card)).find((one) => one.matches(".suggestion")) ?? card).focus();
});

// A neutral argument has no points, so each of the two fields follows the other.
document.addEventListener("input", ({ target }) => {
  const { stance, points } = target.form?.elements ?? {};
  if (!stance || !points) return;
  if (target === stance && stance.value === "neutral") points.value = "0";
  if (target === points && stance.value === "neutral" && /[1-9]/.test(points.value)) {
    stance.value = /^\s*[-−]/.test(points.value) ? "unwanted" : "wanted";
  }
});

// "Confirm the N shown" is for the sentences that have been on screen. The others wait.
const sentencesSeen = new Set();
const listedSentences = () => [...document.querySelectorAll("#suggested .match")];
watchScreen(() => document.querySelectorAll("#suggested .match .who"), (end) => {
  sentencesSeen.add(end.closest(".match").dataset.subject);
  offerSeenSentences();
});

function offerSeenSentences() {
  const button = document.getElementById("confirm-shown");
  if (!button) return;
  const seen = listedSentences().map((one) => one.dataset.subject).filter((one) => sentencesSeen.has(one));
  button.form.elements.passages.value = seen.join(" ");
  button.textContent = button.dataset.text.replace("{count}", seen.length);
}

document.addEventListener("htmx:afterSettle", offerSeenSentences);
document.addEventListener("click", (event) => {
  if (event.target.id !== "confirm-shown" || event.target.form.elements.passages.value) return;
  event.preventDefault();
  listedSentences()[0].scrollIntoView({ block: "center" });
});
offerSeenSentences();
