// The reader's criteria. While one has the focus, digits choose its level and go on to the next.
"use strict";

(() => {
  const panel = document.getElementById("criteria");
  const criteria = [...panel.querySelectorAll(".criterion")];
  const typedIn = (criterion) => criterion.querySelector("input.points");
  const isRated = (criterion) => typedIn(criterion)?.value || criterion.querySelector("[aria-pressed=true]");
  let byPointer = false;
  let unanswered = 0;
  let held = null;

  function goTo(criterion) {
    if (!criterion) return panel.focus({ preventScroll: true });
    (typedIn(criterion) ?? criterion).focus();
    typedIn(criterion)?.select();
  }

  document.getElementById("to-criteria").addEventListener("click", () => {
    goTo(criteria.find((one) => !isRated(one)) ?? criteria[0]);
  });

  panel.addEventListener("click", (event) => { byPointer = event.detail > 0; });

  // After a click the digits stay the arguments'.
  panel.addEventListener("submit", (event) => {
    if (!event.target.matches(".levels, [data-autosave]")) return;
    event.preventDefault();
    const next = criteria[criteria.indexOf(event.target.closest(".criterion")) + 1];
    goTo(byPointer && event.submitter ? null : next);
  });

  // A digit beyond the last level must not reach the argument of that number.
  panel.addEventListener("keydown", (event) => {
    const criterion = event.target.closest(".criterion");
    const isSpare = /^\d$/.test(event.key) && criterion && !criterion.querySelector(`[data-key="${event.key}"]`);
    if (isSpare) event.stopPropagation();
    if (event.key === "Escape" && criterion) {
      event.stopPropagation();
      goTo(null);
    }
  });

  // Leaving a field saves it, and the click that left it must not save the mark before that.
  panel.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
    if (requestConfig.verb !== "post") return;
    unanswered += 1;
    xhr.addEventListener("loadend", () => {
      unanswered -= 1;
      if (xhr.status !== 200) held = null;
      if (unanswered || !held) return;
      const { target, submitter } = held;
      held = null;
      target.requestSubmit(submitter);
    });
  });

  window.addEventListener("submit", (event) => {
    if (!unanswered || !event.target.matches("#mark")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    held = { target: event.target, submitter: event.submitter };
  }, true);
})();
