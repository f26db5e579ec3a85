// A form with data-judges decides nothing about an answer that the grader has had no time to see.
"use strict";

(() => {
  const LONG_ENOUGH = 500;
  let shown = subject();
  let since = performance.now();

  // Only what the page puts before the grader starts the clock, not what they go to themselves.
  document.addEventListener("htmx:beforeOnLoad", () => { shown = subject(); });
  for (const name of ["htmx:afterSwap", "htmx:afterSettle"]) {
    document.addEventListener(name, () => {
      if (subject() !== shown) [shown, since] = [subject(), performance.now()];
    });
  }

  const isTooSoon = () => subject() !== undefined && performance.now() - since < LONG_ENOUGH;

  window.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-judges]") || !isTooSoon()) return;
    event.preventDefault();
    event.stopPropagation();
    // Or drumming on a key would get every third press through.
    since = performance.now();
    tell(ignored.dataset.tooSoon);
  }, true);

  // A held Enter presses a button, or sends a form, again and again.
  window.addEventListener("keydown", (event) => {
    const isNewLine = event.target.matches("textarea") && !event.ctrlKey && !event.metaKey;
    if (event.repeat && event.key === "Enter" && !isNewLine) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);
})();
