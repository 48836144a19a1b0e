// Ties the controls to the drawings. Without a script the controls stay hidden.

document.body.classList.add("scripted");
const drawings = [...document.querySelectorAll("figure.drawing")].map((one) => new Drawing(one));
const finder = document.getElementById("find");
const switchboxes = [...document.querySelectorAll("input[data-mark]")];

function select(selection, outcome = "") {
  document.getElementById("outcome").textContent = outcome;
  for (const drawing of drawings) {
    drawing.select(selection);
    listCables(drawing, (guid) => {
      select([{ guid }]);
      drawing.svg.focus();
    });
  }
}

function search() {
  const text = finder.value.trim();
  if (text === "") return select([]);
  const found = findIn(drawings.map(({ fabric }) => fabric), text);
  const outcomes = ["No match", found[0]?.name];
  select(found, outcomes[found.length] ?? `${grouped(found.length)} matches`);
}

// Loops often share cables, so one is shown at a time.
function showMark(box) {
  const isLoop = (one) => one.classList.contains("loop");
  for (const other of switchboxes) {
    if (other !== box && box.checked && isLoop(box) && isLoop(other)) other.checked = false;
  }
  const shown = switchboxes.filter((one) => one.checked).map((one) => one.dataset.mark);
  for (const mark of document.querySelectorAll("svg .mark")) {
    mark.classList.toggle("shown", shown.includes(mark.dataset.mark));
  }
  for (const drawing of drawings) drawing.render();
}

// From a row of a table to its cables in the drawing.
function showRow({ mark, side, cables, caption }) {
  const box = switchboxes.find((one) => one.dataset.mark === mark);
  if (box) {
    box.checked = true;
    showMark(box);
  }
  const { svg, fabric } = drawings[side];
  select(fabric.selectionOf(cables), caption);
  svg.focus({ preventScroll: true });
  svg.scrollIntoView({ block: "center" });
}

function connect(drawing) {
  const { figure, svg, viewport } = drawing;
  svg.addEventListener("pointermove", (event) => viewport.frame && showTip(drawing, event));
  svg.addEventListener("pointerleave", () => hideTip(drawing));
  svg.addEventListener("keydown", (event) => { if (event.key === "Escape") select([]); });
  svg.addEventListener("click", (event) => {
    if (viewport.dragged || !viewport.frame) return;
    const { sw, cables = [] } = drawing.pointedAt(event);
    select(sw ? [{ guid: sw.guid }] : cables.map(({ near, port }) => ({ guid: near.guid, port })));
  });
  figure.querySelector(".zoom-in").onclick = () => viewport.zoomBy(ZOOM_STEP);
  figure.querySelector(".zoom-out").onclick = () => viewport.zoomBy(1 / ZOOM_STEP);
  figure.querySelector(".reset").onclick = () => viewport.reset();
}

drawings.forEach(connect);
finder?.addEventListener("input", search);
finder?.addEventListener("keydown", (event) => { if (event.key === "Enter") search(); });
for (const box of switchboxes) box.onchange = () => showMark(box);
for (const button of document.querySelectorAll("button[data-cables]")) {
  button.onclick = () => showRow(button.dataset);
}
