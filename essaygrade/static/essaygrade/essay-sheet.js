// Which essays of the sheet have really been on screen. Only those are sent as seen.
// Also crediting an essay there with an argument that was missed.
"use strict";

(() => {
  // An essay may be taller than the screen, so it is watched in bands, and at its two ends.
  const BANDS = 12;

  const form = () => document.getElementById("look-over");
  const count = (selector) => form().querySelectorAll(selector).length;
  const toConfirm = () => count(".sheet-essay.seen:not(:has([name=out]:checked))");
  const takenOut = () => count("[name=out]:checked");

  function label() {
    const button = document.getElementById("confirm-seen");
    const { some, onlyOut, none } = button.dataset;
    button.textContent = toConfirm() ? some.replace("{count}", toConfirm()) : takenOut() ? onlyOut : none;
  }

  function see(band) {
    band.classList.add("seen");
    const essay = band.closest(".sheet-essay");
    if (!essay.querySelector(".bands > :not(.seen)")) markSeen(essay);
  }

  function markSeen(essay) {
    essay.classList.add("seen");
    essay.querySelector("[name=shown]").disabled = false;
    label();
  }

  function unseenBands() {
    document.documentElement.style.scrollPaddingTop = `${coveredAt("top") + 8}px`;
    for (const essay of document.querySelectorAll(".sheet-essay:not(.seen, :has(.bands))")) {
      const bands = Object.assign(document.createElement("div"), { className: "bands" });
      bands.append(...Array.from({ length: BANDS }, () => document.createElement("div")));
      essay.append(bands);
    }
    return document.querySelectorAll(".bands > :not(.seen)");
  }

  // With nothing to send yet, the button shows more of the first essay that is not wholly seen.
  document.addEventListener("click", (event) => {
    if (event.target.id !== "confirm-seen" || toConfirm() || takenOut()) return;
    event.preventDefault();
    const band = form().querySelector(".bands > :not(.seen)");
    if (!band || screen.isInView(band)) return;
    const away = band.getBoundingClientRect().top - parseFloat(document.documentElement.style.scrollPaddingTop);
    scrollBy(0, Math.min(away - 16, innerHeight * 0.6));
  });

  function select(sentence) {
    for (const one of document.querySelectorAll(".sentence.selected")) one.classList.remove("selected");
    sentence?.classList.add("selected");
    document.getElementById("offered").replaceChildren();
  }

  // With no sentence selected, the nearest is offered; pressing again confirms it.
  let credited = null;
  document.addEventListener("click", (event) => {
    const [sentence, button] = [".sentence", "[data-credits]"].map((name) => event.target.closest(name));
    if (sentence) select(sentence.matches(".selected:not([data-offered])") ? null : sentence);
    if (sentence) delete sentence.dataset.offered;
    if (!button || event.detail > 1) return;
    const essay = button.closest(".sheet-essay");
    const selected = essay.querySelector(".sentence.selected");
    if (selected && [undefined, button.dataset.credits].includes(selected.dataset.offered)) {
      const credit = document.getElementById("credit");
      credit.elements.passages.value = selected.dataset.span;
      credit.elements.target.value = button.dataset.credits;
      credited = essay;
      document.getElementById("offered").replaceChildren();
      return credit.requestSubmit();
    }
    const nearest = essay.querySelector(`[data-span="${button.dataset.nearest}"]`);
    select(nearest);
    if (!nearest) return;
    nearest.dataset.offered = button.dataset.credits;
    nearest.scrollIntoView({ block: "nearest" });
    const told = document.getElementById("offered");
    told.textContent = `${told.dataset.text} ${typedText(nearest).slice(0, 200)}`;
  });

  // The card comes back with its new mark, and keeps what the grader had done with it.
  function carryOver(old) {
    const essay = document.getElementById(old.id);
    essay.querySelector("[name=out]").checked = old.querySelector("[name=out]").checked;
    if (old.matches(".seen")) markSeen(essay);
    essay.focus({ preventScroll: true });
  }

  // The ticks outlast Back, Undo and a reload, or a doubted mark would be confirmed after all.
  const boxes = () => [...document.querySelectorAll("#look-over [name=out]")];
  document.addEventListener("change", ({ target }) => {
    if (target.name !== "out") return;
    history.replaceState({ out: boxes().filter((one) => one.checked).map((one) => one.value) }, "");
    label();
  });
  window.addEventListener("pageshow", () => {
    for (const box of boxes()) box.checked = history.state?.out?.includes(box.value) ?? box.defaultChecked;
    if (form()) label();
  });

  let shown = form();
  document.addEventListener("htmx:afterSettle", () => {
    if (credited && !credited.isConnected && form() === shown) carryOver(credited);
    if (!credited?.isConnected) credited = null;
    if (form() === shown) return;
    shown = form();
    if (shown) label();
    history.replaceState(null, "");
    const sheet = document.getElementById("essay-sheet");
    sheet.focus({ preventScroll: true });
    sheet.scrollIntoView();
  });
  const screen = watchScreen(unseenBands, see);
})();
