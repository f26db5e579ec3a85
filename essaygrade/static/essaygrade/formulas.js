// Draws the LaTeX in a page's text as MathML. What cannot be drawn in full stays as it was typed.
"use strict";

// The same as ml/text/formulas.py.
const FORMULA = /(?<!\\)(?:\\\((?:[^\\]|\\[^()]){1,4000}\\\)|\\\[(?:[^\\]|\\[^[\]]){1,4000}\\\]|(?<!\$)\$\$(?![.,])[^$]{1,4000}\$\$)/gu;

// A node's text as the site sent it. textContent would make 12 of a half.
function typedText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.dataset?.typed ?? [...node.childNodes].map(typedText).join("");
}

(() => {
  const files = document.currentScript.dataset;
  const LEFT_ALONE = "textarea, select, script, code, pre, svg, .formula";
  const TALLEST = 600;
  // A formula may have symbols and these. Any other command could hide, move, colour or link text.
  const LAYOUT = new Set(`, : ; > quad qquad thinspace enspace space
    frac dfrac tfrac cfrac binom dbinom tbinom over choose atop sqrt not pmod pod mod
    left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr
    limits nolimits displaystyle textstyle end hline substack overset underset stackrel
    text textrm textit textbf textsf texttt mbox operatorname mathop mathrel mathbin mathord
    mathrm mathit mathbf mathbb mathcal mathfrak mathscr mathsf mathtt boldsymbol bm rm bf it
    hat widehat tilde widetilde bar vec dot ddot dddot acute grave breve check mathring
    overline underline overbrace underbrace overrightarrow overleftarrow overleftrightarrow
    xrightarrow xleftarrow xleftrightarrow xRightarrow xrightleftharpoons
    boxed cancel bcancel xcancel bra ket braket`.split(/\s+/));
  const ENVIRONMENT = /^(?:[pbBvV]?matrix|smallmatrix|array|[dr]?cases|align|aligned|gather|gathered|split|equation)\*?$/;
  const TOKEN = /\\\\(?:\s*\[\d*\.?\d+[a-z]{2}\])?|\\begin\s*\{([^}]*)\}|\\([A-Za-z]+|[^])|%/gu;

  function built(latex, displayMode = false) {
    const holder = document.createElement("span");
    temml.render(latex, holder, { displayMode, throwOnError: true, trust: false, wrap: "tex", maxSize: [2, 20] });
    return holder.firstChild;
  }

  const symbols = new Map();
  function isSymbol(name) {
    if (!symbols.has(name)) {
      symbols.set(name, false);
      symbols.set(name, /[^\s\p{Cf}]/u.test(built(`\\${name}`).textContent));
    }
    return symbols.get(name);
  }

  function checked(token, environment, name) {
    // In LaTeX, the rest of the line would be a comment.
    if (token === "%") return "\\%";
    // Enough negative spaces would put one sign on top of another.
    if (name === "!") return " ";
    if (environment === undefined && name === undefined) return "\\\\ ";
    const isAllowed = name ? LAYOUT.has(name) || !name.trim() || isSymbol(name) : ENVIRONMENT.test(environment);
    if (!isAllowed) throw new RangeError(token);
    return token;
  }

  function drawn(typed) {
    const isBlock = !typed.startsWith("\\(");
    let math;
    try {
      math = built(typed.slice(2, -2).replace(TOKEN, checked), isBlock);
    } catch {
      return typed;
    }
    if (!math.textContent.trim()) return typed;
    const formula = Object.assign(document.createElement("span"), { className: isBlock ? "formula block" : "formula", translate: false });
    formula.dataset.typed = typed;
    formula.append(math);
    sizes.observe(formula);
    return formula;
  }

  // As text it wraps, so that none of it is out of sight and it covers nothing.
  const sizes = new ResizeObserver((entries) => {
    const tooLarge = entries.map((one) => one.target).filter((one) => (
      one.scrollWidth > Math.min(one.clientWidth + 4, innerWidth) || one.scrollHeight > TALLEST
    ));
    for (const { target } of entries) if (!target.isConnected || tooLarge.includes(target)) sizes.unobserve(target);
    requestAnimationFrame(() => {
      for (const formula of tooLarge) Object.assign(formula, { className: "formula as-typed", textContent: formula.dataset.typed });
    });
  });

  function draw(node) {
    const text = node.data;
    const parts = [];
    let place = 0;
    for (const { 0: typed, index } of text.matchAll(FORMULA)) {
      const formula = drawn(typed);
      if (formula === typed) continue;
      parts.push(text.slice(place, index), formula);
      place = index + typed.length;
    }
    if (!parts.length) return;
    // One element for one text, or a flex box would lay the parts out apart.
    const whole = document.createElement("span");
    whole.append(...parts, text.slice(place));
    node.replaceWith(whole);
  }

  // Most pages have no formula, and never fetch the library.
  let library = null;
  const fetched = (tag, properties) => new Promise((onload) => {
    document.head.append(Object.assign(document.createElement(tag), properties, { onload }));
  });

  async function drawIn(roots) {
    const found = new Set();
    for (const root of roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node = root; node; node = walker.nextNode()) {
        const hasFormula = node.nodeType === Node.TEXT_NODE && node.data.search(FORMULA) >= 0;
        if (hasFormula && node.isConnected && !node.parentElement.closest(LEFT_ALONE)) found.add(node);
      }
    }
    if (!found.size) return;
    library ??= Promise.all([fetched("script", { src: files.library }), fetched("link", { rel: "stylesheet", href: files.styles })]);
    await library;
    found.forEach(draw);
    document.dispatchEvent(new Event("formulas-drawn"));
  }

  new MutationObserver((changes) => drawIn(changes.flatMap((one) => [...one.addedNodes])))
    .observe(document.body, { childList: true, subtree: true });
  drawIn([document.body]);
})();
