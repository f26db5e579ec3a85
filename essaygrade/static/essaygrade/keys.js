// Shortcuts. A key presses the control whose data-key names it, or focuses the field.
// Inside a [data-item], it acts only on the item that has the focus; j and k go between items.
"use strict";

const sheet = document.getElementById("shortcuts");
const enabled = sheet.querySelector("[type=checkbox]");
const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";
// Whatever is typed after one of these is meant for a field, a dialog or another page.
const OPENERS = "[aria-controls], [aria-haspopup], summary, a";
const ignored = document.getElementById("ignored");
let saving = 0;
let waiting = [];

// A frame that may not use storage throws on any access to it.
try {
  enabled.checked = localStorage.getItem("shortcuts") !== "off";
  enabled.addEventListener("change", () => localStorage.setItem("shortcuts", enabled.checked ? "on" : "off"));
} catch {}

const visible = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
const subject = () => {
  const focused = document.activeElement.closest("[data-subject]");
  return (focused ?? document.querySelector("[data-subject]"))?.dataset.subject;
};

function step(by) {
  const items = visible("[data-item]");
  const place = items.indexOf(document.activeElement.closest("[data-item]"));
  const next = place < 0 ? items.find((item) => item.getBoundingClientRect().top > 0) : items[place + by];
  next?.focus();
  return items.length > 0;
}

function press(key) {
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const item = document.activeElement.closest("[data-item]");
  const controls = visible(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  const within = (scope) => controls.find((control) => control.closest("[data-item]") === scope);
  const control = within(item) ?? within(null);
  if (control?.matches(`summary, ${TYPED_IN}`)) control.focus();
  if (control?.matches("textarea")) control.setSelectionRange(control.value.length, control.value.length);
  if (control?.matches("input.points")) control.select();
  if (!control?.matches(TYPED_IN)) control?.click();
  return Boolean(control);
}

const opensField = (key) => visible(`[data-key="${CSS.escape(key)}"]:is(${TYPED_IN}, ${OPENERS})`).length > 0;

// A key that was pressed during a save must not land on an answer that has only just appeared.
function replay(isSaved) {
  while (waiting.length && !saving) {
    const { key, about, text, ending } = waiting.shift();
    const isAsMeant = isSaved && (key === "u" || about === subject());
    if (text === undefined && !isAsMeant) {
      tell(ignored.dataset.text);
      continue;
    }
    press(key);
    const field = document.activeElement;
    if (text && field.matches("textarea, input:not([type=checkbox], [type=radio])")) {
      field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if (ending && isAsMeant && field.matches(TYPED_IN)) finish(field, ending);
  }
}

function finish(field, key) {
  if (key === "Escape") (field.closest("[data-item]") ?? field.closest("[tabindex]"))?.focus(), field.blur();
  else field.form?.querySelector("button:not([type=button])")?.click();
}

function tell(text) {
  ignored.textContent = text;
  clearTimeout(tell.timer);
  tell.timer = setTimeout(() => ignored.replaceChildren(), 5000);
}

document.addEventListener("keydown", (event) => {
  const field = event.target.closest(TYPED_IN);
  // AltGr, which some layouts need for "]", arrives as Ctrl and Alt together.
  const hasCommand = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  const endsTyping = event.key === "Escape" || (event.key === "Enter" && hasCommand);
  if (field) return endsTyping && finish(field, event.key);
  // After a key that will open a field, what follows is text for it, up to the key that ends it.
  const last = waiting.at(-1);
  if (last?.text !== undefined && !last.ending && (endsTyping || !hasCommand)) {
    if (endsTyping) last.ending = event.key;
    else if (event.key === "Backspace") last.text = last.text.slice(0, -1);
    else if ([...event.key].length === 1) last.text += event.key;
    return event.preventDefault();
  }
  const isUndo = hasCommand && event.key.toLowerCase() === "z";
  const hasAlt = event.altKey && !event.ctrlKey;
  if (!isUndo && (hasCommand || hasAlt || event.key.length > 1 || !enabled.checked)) return;
  const key = isUndo ? (event.shiftKey ? "U" : "u") : event.key;
  if (event.repeat && key !== "j" && key !== "k") return;
  if (saving) waiting.push({ key, about: subject(), text: opensField(key) ? "" : undefined });
  else if (press(key)) event.preventDefault();
});

document.addEventListener("htmx:beforeSend", (event) => {
  const { xhr, requestConfig } = event.detail;
  if (requestConfig.verb !== "post") return;
  saving += 1;
  xhr.addEventListener("loadend", () => setTimeout(() => {
    saving -= 1;
    if (xhr.getResponseHeader("HX-Redirect") || xhr.getResponseHeader("HX-Refresh")) waiting = [];
    replay(xhr.status === 200);
  }, htmx.config.defaultSettleDelay + 5));
});

document.getElementById("show-shortcuts").addEventListener("click", () => {
  const list = sheet.querySelector("dl");
  const rows = new Map(visible("[data-item]").length ? [["j", list.dataset.following], ["k", list.dataset.previous]] : []);
  for (const control of visible("main [data-key], #show-shortcuts")) {
    const does = control.dataset.does ?? control.ariaLabel ?? typedText(control);
    if (!rows.has(control.dataset.key)) rows.set(control.dataset.key, does);
  }
  for (const told of document.querySelectorAll("[data-shortcut]")) rows.set(told.dataset.shortcut, told.textContent);
  rows.set("Esc", list.dataset.escape).set("Ctrl+Enter", list.dataset.submit);
  const made = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const rank = ([key]) => (key.length > 1 ? 3 : /\d/.test(key) ? 0 : /[a-z]/.test(key) ? 1 : 2);
  list.replaceChildren(...[...rows].sort((a, b) => rank(a) - rank(b)).flatMap(([key, does]) => {
    const term = made("dt", "");
    term.append(made("kbd", /^[A-Z]$/.test(key) ? `Shift+${key}` : key));
    return [term, made("dd", does)];
  }));
  sheet.showModal();
});
