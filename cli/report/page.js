"use strict";

const HINT = "Click a switch to see its links. Ctrl and the wheel zoom; drag to move.";

function makeZoomable(svg) {
  const view = svg.viewBox.baseVal;
  const whole = { width: view.width, height: view.height };
  const pointOf = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const moveBy = (x, y) => {
    view.x = Math.min(Math.max(view.x + x, 0), whole.width - view.width);
    view.y = Math.min(Math.max(view.y + y, 0), whole.height - view.height);
  };
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const before = pointOf(event);
    const wanted = view.width / whole.width * (event.deltaY > 0 ? 1.3 : 1 / 1.3);
    const share = Math.min(Math.max(wanted, 0.1), 1);
    svg.style.setProperty("--shown", share);
    view.width = whole.width * share;
    view.height = whole.height * share;
    const after = pointOf(event);
    moveBy(before.x - after.x, before.y - after.y);
  }, { passive: false });
  svg.addEventListener("pointermove", (event) => {
    const scale = view.width / svg.clientWidth;
    if (event.buttons === 1) moveBy(-event.movementX * scale, -event.movementY * scale);
  });
}

// Marks the switches that `wanted` accepts, and lifts their links out of the rest.
function pick(svg, wanted) {
  const switches = [...svg.querySelectorAll("circle")];
  const found = switches.map((circle) => circle.classList.toggle("found", wanted(circle)));
  const names = switches.filter((_, i) => found[i]).map((circle) => circle.textContent);
  const links = [...svg.querySelectorAll(".links path")]
    .filter((link) => link.dataset.ends.split(" ").some((end) => found[end]));
  svg.querySelector(".picked").replaceChildren(...links.map((link) => link.cloneNode()));
  svg.classList.toggle("picking", names.length > 0);

  let note = names.length === 0 ? HINT : names.length > 1 ? `${names.length} switches` : names[0];
  if (links.length > 0) {
    const busiest = links.at(-1).dataset;
    const ends = busiest.ends.split(" ").map((end) => switches[end].textContent);
    const pairs = Number(busiest.load).toLocaleString("en");
    note += `. Busiest link: ${pairs} pairs, between ${ends.join(" and ")}.`;
  }
  svg.nextElementSibling.textContent = note;
}

const drawings = [...document.querySelectorAll("svg.fabric")];
const pickEverywhere = (wanted) => drawings.forEach((svg) => pick(svg, wanted));
for (const svg of drawings) {
  makeZoomable(svg);
  svg.nextElementSibling.textContent = HINT;
  let pressed = null;
  svg.addEventListener("pointerdown", (event) => { pressed = event; });
  svg.addEventListener("click", (event) => {
    if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) > 4) return;  // a drag
    pickEverywhere((circle) => circle.dataset.guid === event.target.dataset.guid);
  });
}

const finder = document.getElementById("find");
if (finder) {
  finder.hidden = false;
  finder.addEventListener("input", () => {
    const text = finder.value.trim().toLowerCase();
    pickEverywhere((circle) =>
      text !== "" && `${circle.textContent} ${circle.dataset.guid}`.toLowerCase().includes(text));
  });
}
