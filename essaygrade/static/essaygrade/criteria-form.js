// The criteria's page: adding empty fields for another criterion or level.
"use strict";

let added = 0;

document.getElementById("criteria-form").addEventListener("click", ({ target }) => {
  if (!target.dataset.adds) return;
  const criterion = target.closest("[data-prefix]");
  const fields = document.getElementById(target.dataset.adds).innerHTML
    .replaceAll("__new__", `new${added += 1}`)
    .replaceAll("__criterion__", criterion?.dataset.prefix);
  const list = criterion?.querySelector(".levels-fields") ?? document.getElementById("criteria-list");
  list.insertAdjacentHTML("beforeend", fields);
  list.lastElementChild.querySelector("input:not([type])").focus();
});
