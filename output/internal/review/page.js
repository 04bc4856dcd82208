"use strict";

const bar = document.querySelector(".bar");
const goTo = document.getElementById("go-to");
const pages = [...document.querySelectorAll(".page")];
const isFramed = parent !== window;

// The bar wraps on a narrow screen, and everything that scrolls must stop below it.
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", bar.offsetHeight + "px")).observe(bar);

// ---- Highlighting ----

// A block and its box name each other in data-pair, and are highlighted together.
const pairOf = (element) => element && document.getElementById(element.dataset.pair);
let highlighted = [];

function highlight(element) {
  highlighted.forEach((each) => each.classList.remove("lit"));
  highlighted = [element, pairOf(element)].filter(Boolean);
  highlighted.forEach((each) => each.classList.add("lit"));
  if (element?.matches(".block") && pairOf(element)) revealBox(pairOf(element));
}

// revealBox scrolls only the preview, as scrollIntoView would move the block from under the pointer.
function revealBox(box) {
  const margin = 16;
  const preview = box.closest(".preview");
  const inner = box.getBoundingClientRect();
  const outer = preview.getBoundingClientRect();
  const above = inner.top - Math.max(outer.top, bar.offsetHeight);
  const below = inner.bottom - Math.min(outer.bottom, innerHeight);
  if (above < 0) preview.scrollTop += above - margin;
  else if (below > 0) preview.scrollTop += Math.min(above, below + margin);
}

// Scrolling also puts new elements under the pointer, so only real movement counts.
let pointer = "";
function followPointer(event) {
  const position = `${event.screenX},${event.screenY}`;
  if (position !== pointer && event.pointerType !== "touch") highlight(event.target.closest("[data-pair]"));
  pointer = position;
}
document.addEventListener("pointermove", followPointer);
document.addEventListener("pointerdown", followPointer);
document.addEventListener("focusin", (event) => highlight(event.target.closest(".block")));
document.addEventListener("click", (event) => {
  const block = pairOf(event.target.closest(".box")) ?? event.target.closest(".block");
  if (!block) return;
  if (event.target.closest(".box")) scrollToElement(block, "nearest");
  // After the scroll, which may have moved the preview.
  requestAnimationFrame(() => highlight(block));
});

// ---- Moving between pages ----

// Pages are laid out only as they come into view, which shifts the target. So the
// scroll is repeated for a few frames.
let nextScroll;
function scrollToElement(element, block, frames = 4) {
  cancelAnimationFrame(nextScroll);
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
  if (frames > 0) nextScroll = requestAnimationFrame(() => document.activeElement === element && scrollToElement(element, block, frames - 1));
}

// currentPage is the one with the focus while that is in view, and else the top one in view.
function currentPage() {
  const isInView = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > bar.offsetHeight + 1 && top < innerHeight;
  };
  const focused = document.activeElement.closest(".page");
  return focused && isInView(document.activeElement) ? focused : pages.find(isInView);
}

// jump goes to the nearest page that matches, after the current one or before it.
function jump(selector, step) {
  const here = pages.indexOf(currentPage());
  for (let n = 1; n <= pages.length; n++) {
    const page = pages.at((here + n * step) % pages.length);
    if (page.matches(selector)) return scrollToElement(page, "start");
  }
}

// goToPage takes a page's number or, failing that, its printed label.
function goToPage() {
  const name = goTo.value.trim();
  const page = document.getElementById("page-" + name) ?? pages.find((each) => name && each.dataset.label.toLowerCase() === name.toLowerCase());
  goTo.ariaInvalid = page ? null : "true";
  goTo.setCustomValidity(page ? "" : `There is no page ${name} here. The last is ${pages.at(-1).id.slice("page-".length)}.`);
  if (goTo.reportValidity()) scrollToElement(page, "start");
}

function focusGoTo() {
  goTo.focus({ preventScroll: true });
  goTo.select();
}

const keys = {
  n: () => jump(".to-check", 1),
  p: () => jump(".to-check", -1),
  j: () => jump(".page", 1),
  k: () => jump(".page", -1),
  g: focusGoTo,
  // On the server's page, the bar with the downloads is outside this frame.
  Escape: () => (isFramed ? parent.postMessage({ leave: true }, "*") : focusGoTo()),
};

document.addEventListener("keydown", (event) => {
  if (event.target === goTo && event.key === "Enter") return goToPage();
  const isTyping = event.target === goTo && event.key !== "Escape";
  if (isTyping || !Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});
goTo.addEventListener("input", () => goTo.setCustomValidity(""));
document.getElementById("next-doubt")?.addEventListener("click", keys.n);
document.getElementById("previous-doubt")?.addEventListener("click", keys.p);
// A sandboxed frame, as on the server's page, may not follow a link even to itself.
document.querySelector(".jumps")?.addEventListener("click", (event) => {
  if (!event.target.hash) return;
  event.preventDefault();
  jump(event.target.hash, 1);
});

// The browser would open a file that is dropped on the frame. The server's page converts it.
if (isFramed) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    parent.postMessage({ files: [...event.dataTransfer.files] }, "*");
  });
}
