"use strict";

// A block and its box name each other in data-twin, and are lit together.
const twinOf = (element) => element && document.getElementById(element.dataset.twin);
let lit = [];

function light(event) {
  const element = event.target.closest("[data-twin]");
  lit.forEach((each) => each.classList.remove("lit"));
  lit = [element, twinOf(element)].filter(Boolean);
  lit.forEach((each) => each.classList.add("lit"));
  if (element?.matches(".block") && lit.length > 1) reveal(twinOf(element));
}

// reveal scrolls the sheet alone, as scrollIntoView would move the block from under the pointer.
function reveal(box) {
  const sheet = box.closest(".sheet");
  const inner = box.getBoundingClientRect();
  const outer = sheet.getBoundingClientRect();
  const above = inner.top - outer.top;
  const below = inner.bottom - Math.min(outer.bottom, innerHeight);
  if (above < 0) sheet.scrollTop += above - 16;
  else if (below > 0) sheet.scrollTop += Math.min(above, below + 16);
}

// jump goes to the nearest page that matches, below the one in view or above it.
function jump(selector, step) {
  const pages = [...document.querySelectorAll(".page")];
  const top = document.querySelector(".bar").offsetHeight;
  const here = pages.findIndex((page) => page.getBoundingClientRect().bottom > top + 1);
  for (let n = 1; n <= pages.length; n++) {
    const page = pages.at((here + n * step) % pages.length);
    if (page.matches(selector)) {
      page.scrollIntoView();
      page.focus({ preventScroll: true });
      return;
    }
  }
}

const keys = { n: [".doubtful", 1], p: [".doubtful", -1], j: [".page", 1], k: [".page", -1] };

document.addEventListener("mouseover", light);
document.addEventListener("focusin", light);
document.addEventListener("click", (event) => twinOf(event.target.closest(".box"))?.focus());
document.addEventListener("keydown", (event) => {
  if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) jump(...keys[event.key]);
});
document.getElementById("next-doubt")?.addEventListener("click", () => jump(...keys.n));
document.getElementById("previous-doubt")?.addEventListener("click", () => jump(...keys.p));
// A sandboxed frame, as on the server's page, may not follow a link even to itself.
document.querySelector(".jumps")?.addEventListener("click", (event) => {
  if (!event.target.hash) return;
  event.preventDefault();
  jump(event.target.hash, 1);
});
