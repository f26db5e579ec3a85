// Selecting a passage of an essay, and pointing the checklist and the comment field at it.
"use strict";

const answerId = document.querySelector(".reader").dataset.subject;
const panel = document.getElementById("selection");
let selected = null;
// While a passage is being chosen by its first and last words: those tapped so far.
let tappedWords = null;

// Offsets count code points, as the site does; JavaScript's strings count halves of some.
const lengthOf = (text) => [...text].length;
const pieces = () => [...document.querySelectorAll("#essay-text [data-at]")];
const sentences = () => [...document.querySelectorAll("#essay-text .sentence")];
const essay = pieces().map(typedText).join("");
const letters = [...essay];
// A formula is selected whole, as one word.
const formulas = [...essay.matchAll(FORMULA)].map(({ 0: typed, index }) => {
  const start = lengthOf(essay.slice(0, index));
  return { start, end: start + lengthOf(typed) };
});
const isInFormula = (place) => formulas.some(({ start, end }) => start < place && place < end);
const isSpace = (place) => /\s/.test(letters[place] ?? " ") && !isInFormula(place);
const around = (node, selector) => (node.closest ? node : node.parentElement).closest(selector);
const leavesOf = (node) => (node.nodeType === Node.TEXT_NODE || node.matches(".formula") ? [node] : [...node.childNodes].flatMap(leavesOf));

const named = ({ start, end }) => `${answerId}-${start}-${end}`;
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const parsed = (names) => (names ?? "").split(" ").filter(Boolean).map((name) => {
  const [start, end] = name.split("-").slice(1).map(Number);
  return { start, end };
});
const sentenceAt = (span) => sentences().find((one) => overlap(parsed(one.dataset.span)[0], span));

function pointAt(offset) {
  const piece = pieces().findLast((one) => Number(one.dataset.at) <= offset);
  let left = offset - Number(piece.dataset.at);
  for (const leaf of leavesOf(piece)) {
    const own = [...typedText(leaf)];
    if (left < own.length) return [leaf, leaf.nodeType === Node.TEXT_NODE ? own.slice(0, left).join("").length : 0];
    left -= own.length;
  }
  return [piece, piece.childNodes.length];
}

// A point outside the piece, or inside a formula, goes to the start or the end of that.
function offsetIn(piece, node, place, isEnd) {
  const [before, formula] = [new Range(), around(node, ".formula")];
  before.selectNodeContents(piece);
  if (!piece.contains(node)) {
    if (!isEnd) before.collapse(true);
  } else if (!formula) before.setEnd(node, place);
  else if (isEnd) before.setEndAfter(formula);
  else before.setEndBefore(formula);
  return Number(piece.dataset.at) + lengthOf(typedText(before.cloneContents()));
}

function spanOf(range) {
  const touched = pieces().filter((piece) => range.intersectsNode(piece));
  if (!touched.length) return null;
  const span = trimmed(
    offsetIn(touched[0], range.startContainer, range.startOffset, false),
    offsetIn(touched.at(-1), range.endContainer, range.endOffset, true),
  );
  return span && inWholeWords(span);
}

// Only letters that have case, since some scripts put no spaces between words.
function inWholeWords({ start, end }) {
  const isInWord = (at) => isInFormula(at) || [at - 1, at].every((place) => /[\p{Cased}\d]/u.test(letters[place] ?? ""));
  while (isInWord(start)) start -= 1;
  while (isInWord(end)) end += 1;
  return { start, end };
}

function trimmed(start, end) {
  while (start < end && isSpace(start)) start += 1;
  while (start < end && isSpace(end - 1)) end -= 1;
  return start < end ? { start, end } : null;
}

function select(span) {
  // On a phone the panel is short, and may have been scrolled past the comment box.
  if (span && named(span) !== (selected && named(selected)) && matchMedia("(max-width: 40rem)").matches) {
    panel.parentElement.scrollTop = 0;
  }
  selected = span;
  const whole = span && sentences().find((one) => one.dataset.span === named(span));
  for (const sentence of sentences()) sentence.classList.toggle("selected", sentence === whole);
  CSS.highlights?.delete("passage");
  if (span && !whole) {
    const range = new Range();
    range.setStart(...pointAt(span.start));
    range.setEnd(...pointAt(span.end));
    CSS.highlights?.set("passage", new Highlight(range));
  }
  panel.hidden = !span;
  document.getElementById("no-selection")?.toggleAttribute("hidden", Boolean(span));
  const quote = span ? letters.slice(span.start, span.end).join("") : "";
  if (typedText(panel.querySelector("blockquote")) !== quote) panel.querySelector("blockquote").textContent = quote;
  for (const form of panel.querySelectorAll("form")) form.passages.value = span ? named(span) : "";
  filterComments();
  for (const form of document.querySelectorAll(".toggle")) aim(form, Boolean(whole));
  // With a selection, the keys that confirm and reject are about it alone.
  for (const button of document.querySelectorAll(".evidence .verdict button")) {
    const isMeant = !span || overlap(parsed(button.form.passages.value)[0], span);
    button.dataset.ownKey ??= button.dataset.key;
    if (isMeant) button.dataset.key = button.dataset.ownKey;
    else delete button.dataset.key;
  }
}

// With a selection, an argument's button is about that passage; without, about the whole essay.
function aim(form, isSentence) {
  const { confirmed, accepted, likeliest, isSuggested } = form.dataset;
  const isHere = (span) => (isSentence ? overlap(span, selected) : named(span) === named(selected));
  const made = parsed(confirmed).filter((span) => !selected || isHere(span));
  const open = selected ? [selected] : parsed(accepted || (isSuggested === undefined ? "" : likeliest));
  form.passages.value = (made.length ? made : open).map(named).join(" ");
  form.verdict.value = made.length ? "reject" : "confirm";
  form.querySelector("button").ariaPressed = String(made.length > 0);
}

// The comments used before, narrowed to those that have every word typed so far.
const newComment = document.getElementById("new-comment");
const picks = () => [...document.querySelectorAll("#comment-picker button:not([hidden])")];
const KEYED_PICKS = 5;

function filterComments() {
  const words = newComment.value.toLocaleLowerCase().split(/\s+/);
  for (const button of document.querySelectorAll("#comment-picker button")) {
    button.hidden = !words.every((word) => button.value.toLocaleLowerCase().includes(word));
  }
  picks().forEach((button, place) => { button.firstChild.textContent = place < KEYED_PICKS ? `⇧${place + 1}` : ""; });
}

newComment.addEventListener("input", filterComments);

panel.addEventListener("keydown", (event) => {
  const [list, by] = [[newComment, ...picks()], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!by || !list.includes(event.target)) return;
  event.preventDefault();
  list[list.indexOf(event.target) + by]?.focus();
});

// By the key's place, since the sign differs between layouts. Where it is a digit, it is an argument's.
window.addEventListener("keydown", (event) => {
  const number = Number(event.code.match(/^Digit(\d)$/)?.[1]);
  const isPlain = event.shiftKey && !(event.ctrlKey || event.altKey || event.metaKey || event.repeat);
  const isTyping = event.target.closest(TYPED_IN) || waiting.length || document.querySelector("dialog[open]");
  if (!isPlain || isTyping || !selected || !enabled.checked || /\d/.test(event.key) || !(number <= KEYED_PICKS)) return;
  event.stopPropagation();
  picks()[number - 1]?.click();
}, true);

function goTo(span) {
  sentenceAt(span)?.focus();
  sentenceAt(span)?.scrollIntoView({ block: "center" });
  select(span);
}

function wordEdge(place, by, isEnd) {
  const isEdge = (at) => (isEnd ? !isSpace(at - 1) && isSpace(at) : isSpace(at - 1) && !isSpace(at));
  for (let at = place + by; at >= 0 && at <= letters.length; at += by) if (isEdge(at)) return at;
  return place;
}

let isRefreshing = false;
document.addEventListener("htmx:beforeOnLoad", (event) => {
  isRefreshing = true;
  setTimeout(() => { isRefreshing = false; });
  const { elt } = event.detail.requestConfig;
  if (event.detail.xhr.status === 200 && elt.hasAttribute("data-of-selection")) {
    elt.reset();
    if (elt.id === "comment-picker") newComment.value = "";
    if (selected) sentenceAt(selected)?.focus({ preventScroll: true });
  }
});
for (const name of ["htmx:afterSwap", "htmx:afterSettle", "formulas-drawn"]) {
  document.addEventListener(name, () => select(selected));
}

document.addEventListener("focusin", (event) => {
  // A refresh gives the focus back to a sentence, which must not widen a shorter passage.
  if (event.target.matches(".sentence") && !isRefreshing && !tappedWords) select(parsed(event.target.dataset.span)[0]);
});

// Chromium selects nothing when a drag begins at the very edge of something that takes the focus,
// as a sentence does. So the drag's ends are also followed here.
let dragStart = null;

function caretAt({ clientX: x, clientY: y }) {
  const caret = document.caretPositionFromPoint?.(x, y);
  // Safari has only the older call.
  const range = caret ? new Range() : document.caretRangeFromPoint?.(x, y);
  if (caret) range.setStart(caret.offsetNode, caret.offset);
  return range && document.getElementById("essay-text").contains(range.startContainer) ? range : null;
}

function draggedTo(event) {
  const native = getSelection();
  if (!native.isCollapsed) return native.getRangeAt(0);
  const ends = [dragStart, caretAt(event)];
  if (ends.includes(null)) return null;
  const [first, last] = ends.sort((a, b) => a.compareBoundaryPoints(Range.START_TO_START, b));
  first.setEnd(last.startContainer, last.startOffset);
  // A click that slips by a letter is still a click.
  return first.toString().length > 1 ? first : null;
}

let isMouse = true;

document.addEventListener("pointerdown", (event) => {
  isMouse = event.pointerType === "mouse";
  dragStart = event.target.closest?.("#essay-text") ? caretAt(event) : null;
});

// A finger selects by a long press and the browser's own handles, which send no pointer events.
document.addEventListener("selectionchange", () => {
  const native = getSelection();
  if (isMouse || native.isCollapsed || !document.getElementById("essay-text").contains(native.anchorNode)) return;
  const span = spanOf(native.getRangeAt(0));
  if (span) select(span);
});

document.addEventListener("pointerup", (event) => {
  if (!isMouse || tappedWords) return;
  const dragged = draggedTo(event);
  const span = dragged && spanOf(dragged);
  const sentence = event.target.closest?.(".sentence");
  if (span && !event.target.closest?.(".side")) select(span);
  else if (sentence) select(parsed(sentence.dataset.span)[0]);
});

// Two taps are easier than the handles, above all for a passage that is longer than the screen.
const chooseWords = document.getElementById("choose-words");

function askForWords(tapped) {
  tappedWords = tapped;
  const { idle, first, last } = chooseWords.dataset;
  chooseWords.textContent = tapped ? [first, last][tapped.length] : idle;
  chooseWords.classList.toggle("asking", Boolean(tapped));
}

function tapWord(event) {
  const caret = caretAt(event);
  const node = event.target.closest(".formula") ?? caret?.startContainer;
  const piece = node && around(node, "[data-at]");
  if (!piece) return;
  const at = offsetIn(piece, node, caret?.startOffset, false);
  const letter = isSpace(at) ? trimmed(at - 1, at) : { start: at, end: at + 1 };
  if (!letter) return;
  const words = [...tappedWords, inWholeWords(letter)];
  select({ start: Math.min(...words.map((one) => one.start)), end: Math.max(...words.map((one) => one.end)) });
  askForWords(words.length < 2 ? words : null);
}

document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".sentence") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") select(null);
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || !selected) return;
  event.preventDefault();
  getSelection().removeAllRanges();
  const { start, end } = selected;
  const moved = event.shiftKey ? trimmed(start, wordEdge(end, by, true)) : trimmed(wordEdge(start, by, false), end);
  select(moved ?? selected);
});

document.addEventListener("click", (event) => {
  const tapped = event.target.closest(".sentence");
  if (tapped && tappedWords) tapWord(event);
  else if (tapped && !isMouse && getSelection().isCollapsed) select(parsed(tapped.dataset.span)[0]);
  const button = event.target.closest("button");
  if (!button) return;
  if (button === chooseWords) askForWords(tappedWords ? null : []);
  if (button.id === "deselect") {
    askForWords(null);
    getSelection().removeAllRanges();
    select(null);
  }
  if (button.dataset.selects) goTo(parsed(button.dataset.selects)[0]);
  if (button.form?.matches(".toggle") && !button.form.passages.value) {
    // Nothing is suggested, so the nearest sentence is offered; pressing again confirms it.
    event.preventDefault();
    for (const span of parsed(button.form.dataset.likeliest)) goTo(span);
  }
  const { doubt } = document.getElementById("essay-total").dataset;
  const form = document.getElementById("mark");
  const addsNothing = !form.points.value.trim() && !/^\+?[\d.,]*[1-9]/.test(form.adjustment.value.trim());
  if (button.form === form && button.value === "save" && doubt && addsNothing && !confirm(doubt)) event.preventDefault();
});

select(null);
const opened = parsed(new URLSearchParams(location.search).get("sentence"))[0];
if (opened && opened.start < opened.end && opened.end <= letters.length) goTo(opened);
