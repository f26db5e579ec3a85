// Finding a name in a long list, and counting the disagreements that are left.
"use strict";

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filters) return;
  const wanted = plain(target.value.trim());
  for (const row of document.getElementById(target.dataset.filters).children) {
    row.hidden = !plain(row.textContent).includes(wanted) && !row.querySelector(":checked");
  }
});

const openCount = document.getElementById("open-count");
if (openCount) {
  const openHere = () => document.querySelectorAll("[data-open]").length;
  const elsewhere = Number(openCount.textContent) - openHere();
  document.addEventListener("htmx:afterSettle", () => (openCount.textContent = elsewhere + openHere()));
}
