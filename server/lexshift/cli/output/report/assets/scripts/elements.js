/** Makes an element. Children given as strings stay text, whatever they hold. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A copy of the contents of one of the page's <template> elements. */
function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/** Finds the elements under `root` by the names in their `data-part` attributes. */
function partsOf(root) {
  const parts = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
}

/** Fills a <select> from [value, text] pairs, and keeps its choice if that is still on offer. */
function setOptions(select, options, chosen = select.value) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => String(value) === String(chosen))) select.value = chosen;
}

/** Gives an SVG path the shape and colour that the charts use for a sense or a period. */
function drawMarker(path, marker) {
  path.setAttribute("d", marker.shape);
  path.setAttribute("stroke", marker.colour);
  path.setAttribute("fill", marker.fill);
}

/** A small picture of a marker, for a legend. */
function swatch(marker) {
  const picture = fromTemplate("swatch");
  drawMarker(picture.firstElementChild, marker);
  return picture;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
