// The names beside the switches: of one size at any zoom, and never over each other.

const LABEL_HEIGHT = 14;
const LONGEST_LABEL = 26;

// Long names mostly differ at their ends, so the middle goes.
function shortened(name) {
  const letters = [...name];
  if (letters.length <= LONGEST_LABEL) return name;
  const half = LONGEST_LABEL / 2;
  return `${letters.slice(0, half - 1).join("")}…${letters.slice(-half).join("")}`;
}

// Each of `wanted` is {name, x, y} in pixels. The first ones get the best places, away from the
// middle of the frame, and one that finds no free place is left out.
function placeLabels(layer, wanted, frame, gap) {
  const ruler = document.createElement("canvas").getContext("2d");
  const { fontSize, fontFamily } = getComputedStyle(layer);
  ruler.font = `${fontSize} ${fontFamily}`;
  const placed = [];
  for (const { name, x, y } of wanted) {
    const text = shortened(name);
    const half = ruler.measureText(text).width / 2 + 2;
    const outward = y > frame.height / 2 ? 1 : -1;
    const first = gap + LABEL_HEIGHT / 2;
    const place = [first, first + LABEL_HEIGHT, -first]
      .map((away) => ({ text, half, x: clamp(x, half, frame.width - half), y: y + outward * away }))
      .filter((one) => one.y >= LABEL_HEIGHT / 2 && one.y <= frame.height - LABEL_HEIGHT / 2)
      .find((one) => placed.every((other) => Math.abs(other.x - one.x) >= other.half + half ||
                                             Math.abs(other.y - one.y) > LABEL_HEIGHT - 1));
    if (place) placed.push(place);
  }
  layer.replaceChildren(...placed.map(({ text, x, y }) => shape(layer, "text", { x, y }, text)));
}
