// Keeps the page out of the reader's way: it waits for a click to end, and moves the focus and the
// scroll only to what was asked for.

/** @import { Route } from "./route.js" */

const longestPress = 5000; // in case no release is heard of

let press = Promise.resolve();

// A link that moves between the press and the release gets no click.
addEventListener("pointerdown", () => {
  const signal = AbortSignal.timeout(longestPress);
  press = new Promise((resolve) => {
    for (const type of ["click", "change", "pointercancel", "contextmenu"]) addEventListener(type, () => resolve(), { signal });
    signal.addEventListener("abort", () => resolve());
  });
});

/** Resolves once no click is under way. */
export function clickEnded() {
  return press;
}

/**
 * Returns a function that takes the reader to what they asked for once it is there, unless they have
 * turned to a field meanwhile.
 * @param {Route | null} from Null for the address that the tab was opened at.
 * @param {Route} to
 * @param {AbortSignal} signal
 */
export function planArrival(from, to, signal) {
  let isTyping = false;
  for (const type of ["focusin", "input"]) {
    addEventListener(type, ({ target }) => (isTyping ||= target instanceof HTMLInputElement), { signal });
  }
  return () => isTyping || directAttention(from, to);
}

/**
 * @param {Route | null} from
 * @param {Route} to
 */
function directAttention(from, to) {
  const sought = document.querySelector(".sought");
  const member = document.getElementById("member");
  const list = document.getElementById("list");
  if (from && (from.key !== to.key || from.show !== to.show)) {
    scrollTo(0, 0);
    document.querySelector("h1")?.focus();
  } else if (sought) {
    sought.scrollIntoView({ block: "center" });
  } else if (member && to.member !== undefined && (!from || from.member !== to.member || isSamePlace(from, to))) {
    member.focus({ preventScroll: true });
    const { top } = member.getBoundingClientRect();
    if (top < 0 || top > 0.7 * innerHeight) member.closest("section")?.scrollIntoView();
  } else if (from && list && list.getBoundingClientRect().top < 0) {
    list.scrollIntoView();
  }
}

/**
 * @param {Route} from
 * @param {Route} to
 */
function isSamePlace(from, to) {
  return from.view === to.view && from.page === to.page && from.rank === to.rank;
}
