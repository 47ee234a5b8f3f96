/** The map of a word's usages: colours its points, and tells which the reader picked. */
class UsageMap {
  constructor(root, edits, markers, onPick) {
    Object.assign(this, { edits, markers, parts: partsOf(root) });
    const { picture, colouring } = this.parts;
    const paths = picture.querySelectorAll(".mark-symbol.role-mark path");
    this.points = new Map(edits.word.mapped.map((usage, point) => [usage, paths[point]]));
    colouring.addEventListener("change", () => this.paint());
    edits.addEventListener("change", () => this.paint());
    this.#listenForPicks(picture, onPick);
    this.paint();
  }

  /** Draws each point, and the legend, by sense or by period. */
  paint() {
    const { edits, markers } = this;
    const { word } = edits;
    const bySense = this.parts.colouring.querySelector(":checked").value === "sense";
    const groupOf = (usage) => (bySense ? edits.senseOf(usage) : word.usages[usage].period);
    const markerOf = (group) => (bySense ? senseMarker(markers, group) : markers.periods[group]);
    const nameOf = (group) => (bySense ? edits.nameOf(group) : word.periods[group]) ?? "no sense";

    for (const [usage, path] of this.points) drawMarker(path, markerOf(groupOf(usage)));
    const groups = [...new Set([...this.points.keys()].map(groupOf))];
    groups.sort((one, other) => (one === null) - (other === null) || one - other);
    const entry = (group) =>
      element("li", {}, swatch(markerOf(group)), element("bdi", {}, nameOf(group)));
    this.parts.legend.replaceChildren(...groups.map(entry));
  }

  /** Fades the points of all other usages. */
  highlight(usages) {
    const shown = new Set(usages);
    for (const [usage, path] of this.points) path.classList.toggle("faded", !shown.has(usage));
  }

  /** A click or tap picks the nearest usage, and a drag those inside the box that it draws. */
  #listenForPicks(picture, onPick) {
    const REACH = 14; // pixels, since a finger is wider than a point
    const { box } = this.parts;
    let start = null;
    const boxTo = (event) => {
      const [left, top] = [Math.min(start.x, event.x), Math.min(start.y, event.y)];
      return new DOMRect(left, top, Math.abs(event.x - start.x), Math.abs(event.y - start.y));
    };
    const stop = () => {
      start = null;
      box.hidden = true;
    };
    picture.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      start = event;
      picture.setPointerCapture(event.pointerId);
    });
    picture.addEventListener("pointermove", (event) => {
      if (!start) return;
      const { x, y, width, height } = boxTo(event);
      box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
      box.hidden = false;
    });
    picture.addEventListener("pointercancel", stop);
    picture.addEventListener("pointerup", (event) => {
      if (!start) return;
      const { left, right, top, bottom, width, height } = boxTo(event);
      stop();
      const places = [...this.points].map(([usage, path]) => {
        const outline = path.getBoundingClientRect();
        const [x, y] = [outline.x + outline.width / 2, outline.y + outline.height / 2];
        return { usage, x, y, distance: Math.hypot(x - event.x, y - event.y) };
      });
      const picked =
        Math.max(width, height) > REACH / 2
          ? places.filter(({ x, y }) => left <= x && x <= right && top <= y && y <= bottom)
          : places
              .filter(({ distance }) => distance <= REACH)
              .sort((one, other) => one.distance - other.distance)
              .slice(0, 1);
      onPick(picked.map(({ usage }) => usage));
    });
  }
}

function senseMarker(markers, sense) {
  return sense === null ? markers.none : markers.senses[sense % markers.senses.length];
}
