// The sheet of short answers. Only a line that has been on screen, or was changed, is sent.
"use strict";

(() => {
  const lines = () => [...document.querySelectorAll("[data-sheet-line]")];
  const radios = (line) => [...line.querySelectorAll("[type=radio]")];
  const keyOf = (line) => line.querySelector("[name=lines]").value;
  const isChanged = (line) => radios(line).some((one) => one.checked !== one.defaultChecked);
  let watcher = null;

  function watch() {
    watcher?.disconnect();
    const side = document.querySelector("#sheet .side");
    if (!side) return;
    // On a phone the panel covers the foot of the screen.
    const covered = getComputedStyle(side).bottom === "0px" ? side.offsetHeight : 0;
    watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) target.closest("[data-sheet-line]").dataset.seen = "";
      }
    }, { rootMargin: `0px 0px -${covered}px 0px` });
    for (const end of document.querySelectorAll("[data-end]")) watcher.observe(end);
  }

  // The opposite verdict comes first, since it is the usual correction.
  function turn(line, goesBack) {
    const all = radios(line);
    const offered = all.findIndex((one) => one.defaultChecked);
    const marks = all.slice(0, -1);
    const order = [...new Set([all[offered], offered === marks.length - 1 ? marks[0] : marks.at(-1), ...all])];
    const next = order[goesBack ? 0 : (order.findIndex((one) => one.checked) + 1) % order.length];
    next.checked = true;
    line.focus();
    show(line);
    document.getElementById("line-changed").textContent = next.labels[0].textContent;
  }

  function show(line) {
    if (!line.classList.contains("changed")) line.changedAt = performance.now();
    line.classList.toggle("changed", isChanged(line));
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

  let isLeaving = false;
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
    isLeaving = Boolean(xhr.getResponseHeader("HX-Redirect") || xhr.getResponseHeader("HX-Refresh"));
  });
  window.addEventListener("beforeunload", (event) => {
    if (!isLeaving && lines().some(isChanged)) event.preventDefault();
  });

  // After the page has gone back to its top, or the lines at its foot would count as seen.
  document.addEventListener("htmx:afterSettle", ({ target }) => {
    if (target.id === "sheet") requestAnimationFrame(watch);
  });
  watch();
})();
