// The short-answer pages.
"use strict";

document.addEventListener("htmx:oobAfterSwap", (event) => {
  if (event.detail.target.id !== "new-predictions") return;
  for (const prediction of document.querySelectorAll("#new-predictions [data-slots]")) {
    for (const id of prediction.dataset.slots.split(" ")) {
      const slot = document.getElementById(id);
      if (slot) slot.innerHTML = prediction.innerHTML;
    }
  }
});
