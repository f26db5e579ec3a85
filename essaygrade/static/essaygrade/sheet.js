// The sheet of short answers. Only a line that has been on screen, or was changed, is sent.
"use strict";

(() => {
  const lines = () => [...document.querySelectorAll("[data-sheet-line]")];
  const radios = (line) => [...line.querySelectorAll("[type=radio]")];
  const keyOf = (line) => line.querySelector("[name=lines]").value;
  const offeredIn = (line) => radios(line).find((one) => one.value === line.querySelector("[name^=offered]").value);
  // A line can come already corrected, from a sheet that was undone.
  const isChanged = (line) => radios(line).some((one) => one.checked !== one.defaultChecked);

  watchScreen(
    () => document.querySelectorAll("[data-sheet-line]:not([data-seen]) [data-end]"),
    (end) => { end.closest("[data-sheet-line]").dataset.seen = ""; },
  );

  // The opposite verdict comes first, since it is the usual correction.
  function turn(line, goesBack) {
    const all = radios(line);
    const offered = all.indexOf(offeredIn(line));
    const marks = all.slice(0, -1);
    const order = [...new Set([all[offered], offered === marks.length - 1 ? marks[0] : marks.at(-1), ...all])];
    const next = goesBack ? all.find((one) => one.defaultChecked) : order[(order.findIndex((one) => one.checked) + 1) % order.length];
    next.checked = true;
    line.focus();
    show(line);
    document.getElementById("line-changed").textContent = next.labels[0].textContent;
  }

  function show(line) {
    line.changedAt = isChanged(line) ? line.changedAt ?? performance.now() : null;
    line.classList.toggle("changed", !offeredIn(line).checked);
    document.getElementById("compared").textContent = line.dataset.like;
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (!enabled.checked || document.querySelector("dialog[open]")) return;
    // Undo takes back a change on this sheet before it takes back the last sheet.
    const changed = event.key === "u" && lines().filter(isChanged).sort((a, b) => a.changedAt - b.changedAt).pop();
    const line = changed || lines().find((one) => keyOf(one) === event.key);
    if (!line) return;
    event.preventDefault();
    event.stopPropagation();
    // The sheet is about to be replaced, and the key was not meant for the next one.
    if (saving) tell(ignored.dataset.text);
    else turn(line, Boolean(changed));
  }, true);

  for (const name of ["change", "focusin", "pointerover"]) {
    document.addEventListener(name, ({ target }) => {
      const line = target.closest?.("[data-sheet-line]");
      if (line) show(line);
    });
  }

  document.addEventListener("htmx:configRequest", ({ detail: { elt, formData } }) => {
    if (elt.id !== "verdicts") return;
    formData.delete("lines");
    for (const line of lines().filter((one) => "seen" in one.dataset || isChanged(one))) {
      formData.append("lines", keyOf(line));
    }
  });

  // Only the reply to the sheet itself may lead away from its changes unasked.
  let isSent = false;
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
    if (requestConfig.elt.id === "verdicts") isSent = Boolean(xhr.getResponseHeader("HX-Redirect"));
  });
  window.addEventListener("beforeunload", (event) => {
    if (!isSent && lines().some(isChanged)) event.preventDefault();
  });
})();
