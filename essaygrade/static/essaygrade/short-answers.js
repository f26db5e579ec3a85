// The short-answer pages. One panel marks whichever row is chosen; a row is a [data-answers].
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const panel = byId("panel");
  const rows = () => [...document.querySelectorAll("[data-answers]")];
  const firstAnswer = (row) => row.dataset.answers.split(",", 1)[0];

  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.elt.id !== "new-item" || !detail.successful) return;
    detail.elt.reset();
    if (panel) {
      setOpen(byId("open-new-item"), false);
      chosen?.focus();
    } else byId("new-item-name").focus();
  });
  if (!panel) return;

  const typed = { points: byId("panel-points"), feedback: byId("panel-feedback") };
  const unsaved = new Map();
  const queue = [];
  let chosen = null;
  let sent = null;
  let isBusy = false;

  // A row's id changes when it merges with a line of identical answers.
  function again(row) {
    const holdsIt = (other) => "line" in other.dataset && other.dataset.answers.split(",").includes(firstAnswer(row));
    return row && (byId(row.id) ?? rows().find(holdsIt));
  }

  function choose(row) {
    chosen?.removeAttribute("aria-current");
    chosen = row ?? null;
    chosen?.setAttribute("aria-current", "true");
    const data = chosen?.dataset ?? {};
    for (const [name, field] of Object.entries(typed)) {
      field.defaultValue = data[`old_${name}`] ?? "";
      const value = unsaved.get(chosen?.id)?.[name] ?? field.defaultValue;
      if (field.value !== value) field.value = value;
    }
    const used = (data.items ?? "").split(",");
    for (const item of panel.querySelectorAll("[name=toggle]")) item.ariaPressed = used.includes(item.value);
    for (const control of document.querySelectorAll("[data-needs]")) control.hidden = !(control.dataset.needs in data);
    byId("chosen")?.replaceChildren(chosen ? typedText(chosen.querySelector("[data-title]")) : "");
    byId("panel-status")?.replaceChildren();
    showPredictedItems();
  }

  // Asked for once the choice has rested, so that it slows neither j and k nor a run of marks.
  const outlook = { box: byId("predicted-items"), about: "", timer: 0 };
  function showPredictedItems(isOutdated = false) {
    const { box } = outlook;
    const about = chosen && "text" in chosen.dataset && panel.querySelector("[name=toggle]") ? firstAnswer(chosen) : "";
    if (!box || (about === outlook.about && !isOutdated)) return;
    if (about !== outlook.about) box.replaceChildren();
    outlook.about = about;
    clearTimeout(outlook.timer);
    if (!about) return;
    const timer = (outlook.timer = setTimeout(async () => {
      const response = await fetch(`${box.dataset.from}?answers=${about}`).catch(() => null);
      const html = response?.ok && !response.redirected ? await response.text() : "";
      if (outlook.timer === timer && outlook.about === about) box.innerHTML = html;
    }, 150));
  }

  const rememberPlace = (row) => history.replaceState({ row: row?.id }, "", location.pathname + location.search);

  document.addEventListener("focusin", ({ target }) => {
    const row = target.closest("[data-answers]");
    if (row && row !== chosen) choose(row);
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-answers] button[value]:not([name])");
    if (!button) return;
    button.closest("[data-answers]").focus();
    if (button.value === "more") typed.points.focus();
    else byId(`panel-${button.value}`).click();
  });

  // The focus stays on the row, so that j and k go on from there.
  panel.addEventListener("mousedown", (event) => {
    if (event.target.closest("button")) event.preventDefault();
  });

  panel.closest(".side").addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    chosen?.focus();
  });

  typed.points.addEventListener("focus", () => typed.points.select());

  panel.addEventListener("input", () => {
    const isChanged = Object.values(typed).some((field) => field.value !== field.defaultValue);
    if (isChanged) unsaved.set(chosen.id, { points: typed.points.value, feedback: typed.feedback.value });
    else unsaved.delete(chosen.id);
  });

  // Leaving the fields saves them. Feedback without points waits, as a draft, for a mark.
  byId("typed").addEventListener("focusout", ({ relatedTarget }) => {
    const draft = unsaved.get(chosen?.id);
    const isLeaving = relatedTarget?.form !== panel && document.hasFocus() && !document.querySelector("dialog[open]");
    if (isLeaving && draft?.points.trim() && draft !== sent?.draft) panel.requestSubmit(byId("panel-save"));
  });

  window.addEventListener("beforeunload", (event) => {
    if (unsaved.size) event.preventDefault();
  });

  // A group's mark counts as seen only for the answers that the grader has scrolled to.
  const onScreen = new Set();
  watchScreen(() => document.querySelectorAll(".group .line .history"), (end) => {
    for (const id of end.closest("[data-answers]").dataset.answers.split(",")) onScreen.add(id);
  });

  // Asked once for each group, so that its items and feedback can follow without more questions.
  const toldOfUnseen = new Set();
  window.addEventListener("submit", (event) => {
    const { unseen, answers } = chosen?.dataset ?? {};
    if (event.target !== panel || !unseen || toldOfUnseen.has(answers)) return;
    if (confirm(unseen)) return void toldOfUnseen.add(answers);
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // One save at a time, since each starts from the mark that the last one left.
  document.addEventListener("submit", (event) => {
    if (event.target !== panel || !isBusy) return;
    event.preventDefault();
    event.stopPropagation();
    queue.push({ row: chosen, button: event.submitter?.id || "panel-save" });
  }, true);

  // A group's page turns only once the marks are saved. Otherwise either reply could take away a
  // row whose mark is waiting.
  let turn = null;
  document.addEventListener("htmx:beforeRequest", (event) => {
    const { elt, xhr } = event.detail;
    if (elt === panel) turn?.xhr.abort();
    if (!elt.hasAttribute("data-turns")) return;
    turn = { id: elt.id, xhr };
    if (isBusy) event.preventDefault();
    for (const end of ["load", "error"]) xhr.addEventListener(end, () => (turn = null));
  });

  function sendNext() {
    while (queue.length && !isBusy) {
      const { row, button } = queue.shift();
      const here = chosen;
      if (!again(row)) continue;
      choose(again(row));
      panel.requestSubmit(byId(button));
      choose(here);
    }
    if (isBusy || !turn) return;
    const button = byId(turn.id);
    turn = null;
    if (!button) return;
    htmx.process(button); // It has only just been drawn.
    button.click();
  }

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    const { elt, formData, verb } = detail;
    if (!chosen) return;
    const scope = chosen.closest("[data-url]").dataset;
    if (verb === "post" && !byId("served")) {
      // A moved line may end up far away, and the work goes on from where it was.
      rememberPlace(formData.has("to") ? rows()[rows().indexOf(chosen) - 1] : chosen);
    }
    if (elt.hasAttribute("data-about-row")) {
      formData.set("answers", verb === "post" ? chosen.dataset.answers : firstAnswer(chosen));
    }
    if (elt !== panel) return;
    detail.path = scope.url;
    for (const name of ["answers", "shown", "start", "items", "adjustment", "old_points", "old_feedback"]) {
      formData.set(name, chosen.dataset[name] ?? "");
    }
    if (chosen.dataset.shown) {
      // A group's students come a page at a time, and those on another page may have been seen too.
      const listed = new Set(chosen.dataset.shown.split(","));
      const shown = chosen.dataset.answers.split(",").filter((id) => listed.has(id) || onScreen.has(id));
      formData.set("shown", shown.join());
      formData.set("off_screen", shown.filter((id) => !onScreen.has(id)).join());
    }
    for (const name of ["seen", "more", "expanded", "skip"]) formData.set(name, scope[name] ?? "");
    formData.set("watched", [...document.querySelectorAll("[data-skip] .line[data-ungraded]")].map(firstAnswer));
    sent = { row: chosen, draft: unsaved.get(chosen.id) };
  });

  panel.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
    isBusy = true;
    xhr.addEventListener("loadend", () => {
      isBusy = false;
      if (xhr.status === 200) return sendNext();
      queue.length = 0;
      turn = null;
      if (chosen !== again(sent.row)) returnToSent();
    });
  });

  // "Try again" and "Replace it with mine" press the panel's button again.
  function returnToSent() {
    choose(again(sent.row));
    chosen?.focus();
  }
  const beforeResending = () => sent?.hasFailed && returnToSent();
  byId("retry").addEventListener("click", beforeResending, true);
  byId("conflict").addEventListener("close", beforeResending, true);
  for (const name of ["htmx:responseError", "htmx:sendError"]) {
    document.addEventListener(name, ({ detail }) => { if (sent) sent.hasFailed = detail.elt === panel; });
  }

  panel.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.status === 200 && unsaved.get(sent.row.id) === sent.draft) unsaved.delete(sent.row.id);
  });

  function showPredictions() {
    const fresh = document.querySelector("#new-predictions script");
    for (const [id, [verdict, label]] of Object.entries(JSON.parse(fresh?.textContent ?? "{}"))) {
      const chip = byId(id)?.querySelector(".predicted");
      if (chip) Object.assign(chip, { className: `chip predicted ${verdict}`, textContent: label });
    }
    fresh?.remove();
  }

  // The pager is at the group's end, where a key would mark a first line that is out of sight.
  function startNewPage(button) {
    const hasStayed = document.activeElement === document.body || document.activeElement.id === button.id;
    if (!button.matches(".actions > [data-turns]") || !hasStayed) return;
    byId(button.closest(".group").id)?.querySelector("[data-line]").focus();
  }

  // Reloading then shows the same answer, and its mark if a colleague has just given one.
  function keepServedInAddress() {
    if (!byId("served") || "alone" in byId("served").dataset) return;
    history.replaceState(null, "", chosen ? `?answer=${firstAnswer(chosen)}` : location.pathname);
  }

  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (!detail.successful) return;
    showPredictions();
    const isOurs = detail.elt === panel;
    const marked = isOurs && again(sent.row);
    const inItsGroup = byId(chosen?.closest(".group")?.id)?.querySelector("[data-line]");
    choose(again(chosen) ?? inItsGroup ?? rows()[0]);
    showPredictedItems(true);
    startNewPage(detail.requestConfig.elt);
    const focused = document.activeElement;
    const hasFinishedTyping = isOurs && marked === chosen && !unsaved.has(chosen?.id);
    const isInFields = byId("typed").contains(focused);
    // Or the keys that are meant to mark the next answer would be typed into its feedback.
    const hasMovedOn = isOurs && byId("served") && marked !== chosen;
    if (focused === document.body || hasMovedOn || (isInFields && (detail.requestConfig.wasTyped ?? false) && hasFinishedTyping)) {
      chosen?.focus({ preventScroll: !byId("served") });
    }
    keepServedInAddress();
  });
  panel.addEventListener("htmx:beforeRequest", ({ detail }) => {
    detail.requestConfig.wasTyped = byId("typed").contains(document.activeElement) && Boolean(sent.draft);
  });

  byId("next-ungraded")?.addEventListener("click", ({ currentTarget }) => {
    const all = rows();
    const isUngraded = (row) => "ungraded" in row.dataset;
    const later = all.slice(all.indexOf(chosen) + 1).find(isUngraded);
    const { href } = byId("unfinished").dataset;
    if (!later && href) return location.assign(href);
    const next = later ?? all.find(isUngraded);
    if (next) next.focus();
    else byId("panel-status").textContent = currentTarget.dataset.done;
  });

  // The address must say what has been marked on this page since it was loaded.
  byId("only-ungraded")?.addEventListener("click", ({ currentTarget }) => {
    const revisions = [...document.querySelectorAll("[data-seen]")].map((group) => Number(group.dataset.seen));
    currentTarget.search = `ungraded=${Math.max(0, ...revisions)}`;
  });

  byId("open-history")?.addEventListener("click", () => {
    rememberPlace(chosen);
    chosen.querySelector(".history").click();
  });

  byId("choose-group")?.addEventListener("click", () => {
    const words = byId("other-groups").querySelector("input");
    words.value = "";
    byId("destinations").replaceChildren();
    byId("other-groups").showModal();
    htmx.trigger(words, "opened");
  });
  // A refusal could not be seen behind the dialog.
  byId("destinations")?.addEventListener("submit", () => setTimeout(() => byId("other-groups").close()));

  const wanted = location.hash === "#ungraded" ? document.querySelector("[data-ungraded]") : byId(history.state?.row);
  choose(wanted ?? rows()[0]);
  chosen?.focus({ preventScroll: !wanted });
  keepServedInAddress();
})();
