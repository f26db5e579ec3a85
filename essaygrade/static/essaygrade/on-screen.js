// What has really been on the grader's screen: for a moment, uncovered, and in the tab in front.
"use strict";

// Tells `onSeen` of each of `targets()` that has been. They are asked for again after every update.
function watchScreen(targets, onSeen) {
  const LONG_ENOUGH = 400;
  const timers = new Map();
  let observer = null;

  function see(target) {
    if (document.hidden) return timers.set(target, setTimeout(see, LONG_ENOUGH, target));
    timers.delete(target);
    observer.unobserve(target);
    if (target.isConnected) onSeen(target);
  }

  function follow(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) {
        clearTimeout(timers.get(target));
        timers.delete(target);
      } else if (!timers.has(target)) timers.set(target, setTimeout(see, LONG_ENOUGH, target));
    }
  }

  function watch() {
    observer?.disconnect();
    observer = new IntersectionObserver(follow, { rootMargin: `-${coveredAt("top")}px 0px -${coveredAt("bottom")}px 0px` });
    for (const target of targets()) observer.observe(target);
  }

  document.addEventListener("htmx:afterSettle", watch);
  window.addEventListener("resize", watch);
  watch();
  return { isInView: (target) => timers.has(target) };
}

// How much is hidden by a bar that stays at this edge. On a phone, the side panel is one.
function coveredAt(edge) {
  const bar = [...document.querySelectorAll(".question-bar, .next-bar, .side")].find((one) => {
    const style = getComputedStyle(one);
    return style.position === "sticky" && style[edge] === "0px";
  });
  return bar?.offsetHeight ?? 0;
}
