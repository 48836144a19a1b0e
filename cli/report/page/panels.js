// What a drawing says in words: a tip at the pointer, and a table of the selected cables.

const MOST_ROWS = 260;  // more than a switch has ports

function describe({ near, port, farName, farPort, rate, sent, received }) {
  return `${near.name} port ${port} to ${farName} port ${farPort}, ${rate}: ` +
         `${grouped(sent)} pairs out, ${grouped(received)} back`;
}

function showTip(drawing, event) {
  const tip = drawing.figure.querySelector(".tip");
  const { sw, cables } = event.buttons === 0 ? drawing.pointedAt(event) : {};
  const lines = sw ? [sw.name, sw.guid] : cables?.map(describe) ?? [];
  tip.replaceChildren(...lines.map((line) => element("p", {}, line)));
  drawing.trace("pointed", cables ?? []);
  tip.hidden = lines.length === 0;
  drawing.svg.classList.toggle("pointing", !tip.hidden);
  const { x, y } = drawing.viewport.pointOf(event);
  tip.style.left = `${clamp(x + 12, 0, drawing.viewport.frame.width - tip.offsetWidth)}px`;
  tip.style.top = `${y + 16}px`;
}

function hideTip(drawing) {
  drawing.figure.querySelector(".tip").hidden = true;
  drawing.trace("pointed", []);
}

// The name of a switch is a button that calls `choose` with its GUID.
function listCables(drawing, choose) {
  const nameOf = ({ name, guid }) =>
    element("button", { className: "name", onclick: () => choose(guid) }, name);
  const rowOf = (tag, cells) => element("tr", {}, ...cells.map((cell, i) =>
    element(tag, { className: "lrlrlrr"[i] }, cell)));
  const { cables } = drawing.selected;
  const toSwitchesFirst = [...cables.filter(({ far }) => far), ...cables.filter(({ far }) => !far)];
  const rows = toSwitchesFirst.slice(0, MOST_ROWS).map((cable) => rowOf("td", [
    nameOf(cable.near), cable.port, cable.far ? nameOf(cable.far) : cable.farName, cable.farPort,
    cable.rate, ...[cable.sent, cable.received].map((pairs) => cable.far ? grouped(pairs) : ""),
  ]));
  const heading = rowOf("th", ["Switch", "Port", "To", "Port", "Rate", "Pairs out", "Pairs back"]);
  const panel = drawing.figure.querySelector(".selected");
  panel.replaceChildren(element("table", {}, heading, ...rows));
  if (cables.length > rows.length) {
    panel.append(element("p", {}, `And ${grouped(cables.length - rows.length)} more.`));
  }
  panel.hidden = rows.length === 0;
}
