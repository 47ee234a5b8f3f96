const ROWS_AT_ONCE = 20;
const NEW_SENSE = "new";

/** A word's usages in context: filters and sorts them, and moves them between senses. */
class Concordance {
  #found = []; // the usages that pass the filters, in order
  #picked = null; // the usages picked on the map, if any
  #selected = new Set();
  #rows = new Map(); // the parts of each row on the page, by usage

  constructor(root, edits, { markers, language, announce, onFilter }) {
    Object.assign(this, { edits, markers, language, announce, onFilter, parts: partsOf(root) });
    const { filters, period, more, all, target, move, split, unpick } = this.parts;
    setOptions(period, [["", "All"], ...edits.word.periods.entries()]);
    filters.addEventListener("input", () => this.#filter());
    unpick.addEventListener("click", () => {
      this.pick([]);
      this.parts.search.focus();
    });
    more.addEventListener("click", () => this.#addRows(5 * ROWS_AT_ONCE)[0].select.focus());
    all.addEventListener("change", () => {
      this.#selected = new Set(all.checked ? this.#found : []);
      this.#showSelection();
    });
    move.addEventListener("click", () => this.#moveSelection(target.value));
    split.addEventListener("click", () => this.#moveSelection(NEW_SENSE));
    edits.addEventListener("change", () => this.#showSenses());
    this.#showSenses();
    this.#filter();
  }

  /** Shows only these usages, or all again if there are none. */
  pick(usages) {
    this.#picked = usages.length ? new Set(usages) : null;
    this.parts.unpick.hidden = !usages.length;
    this.#filter();
  }

  #filter() {
    const { edits } = this;
    const { search, sense, period, labeller, order, rows } = this.parts;
    const wanted = searchable(search.value.trim());
    const passes = (position) => {
      const usage = edits.word.usages[position];
      return (
        (!this.#picked || this.#picked.has(position)) &&
        ["", String(edits.senseOf(position))].includes(sense.value) &&
        ["", String(usage.period)].includes(period.value) &&
        ["", edits.isLabelledByUser(position) ? "user" : "model"].includes(labeller.value) &&
        (!wanted || searchable(`${usage.context.join("")} ${usage.source}`).includes(wanted))
      );
    };
    this.#found = this.#sorted([...edits.word.usages.keys()].filter(passes), order.value);
    // A usage that the reader cannot see must not be moved.
    this.#selected = new Set(this.#found.filter((usage) => this.#selected.has(usage)));
    this.#rows.clear();
    rows.replaceChildren();
    this.#addRows(ROWS_AT_ONCE);
    this.onFilter(this.#found);
  }

  #sorted(positions, order) {
    const { edits } = this;
    const wordsOf = (text) => text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const confidence = (usage, position) =>
      edits.isLabelledByUser(position) ? 1 : (usage.confidence ?? 0);
    const keyOf = {
      date: (usage) => usage.year ?? Infinity,
      unsure: confidence,
      sure: (usage, position) => -confidence(usage, position),
      before: (usage) => wordsOf(usage.context[0]).reverse().join(" "),
      after: (usage) => wordsOf(usage.context[2]).join(" "),
    }[order];
    const collator = collatorFor(this.language);
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    return positions
      .map((position) => [keyOf(edits.word.usages[position], position), position])
      .sort(([a], [b]) => compare(a, b))
      .map(([, position]) => position);
  }

  #addRows(count) {
    const { rows, more, tally } = this.parts;
    const senses = this.#senseOptions();
    const added = this.#found.slice(this.#rows.size, this.#rows.size + count).map((position) => {
      const row = this.#makeRow(position);
      rows.append(row);
      this.#rows.set(position, partsOf(row));
      this.#showSense(position, senses);
      return this.#rows.get(position);
    });
    more.hidden = this.#rows.size === this.#found.length;
    const total = counted(this.edits.word.usages.length, "usage");
    const shown = more.hidden ? "" : `; the first ${this.#rows.size} are shown`;
    tally.textContent = `${this.#found.length.toLocaleString("en")} of ${total}${shown}.`;
    this.#showSelection();
    return added;
  }

  #makeRow(position) {
    const usage = this.edits.word.usages[position];
    const row = fromTemplate("usage-row");
    const { select, text, before, word, after, source, sense, whole, confirm } = partsOf(row);
    [before.textContent, word.textContent, after.textContent] = usage.context;
    text.dir = usage.direction;
    source.textContent = usage.source;
    select.addEventListener("change", () => {
      if (select.checked) this.#selected.add(position);
      else this.#selected.delete(position);
      this.#showSelection();
    });
    whole.addEventListener("click", () => (whole.ariaPressed = text.classList.toggle("whole")));
    sense.addEventListener("change", () => this.#move([position], sense.value));
    confirm.addEventListener("click", () => {
      this.#move([position], sense.value);
      sense.focus();
    });
    if (this.#found.length === 1) whole.click();
    return row;
  }

  #senseOptions() {
    return [...this.edits.senses().keys()].map((sense) => [sense, this.edits.nameOf(sense)]);
  }

  /** After an edit, rows stay where they are, so that the reader keeps their place. */
  #showSenses() {
    const senses = this.#senseOptions();
    setOptions(this.parts.sense, [["", "All"], ...senses, ["null", "No sense"]]);
    setOptions(this.parts.target, senses);
    for (const position of this.#rows.keys()) this.#showSense(position, senses);
  }

  #showSense(position, senses) {
    const { sense, marker, confidence, confirm } = this.#rows.get(position);
    const current = this.edits.senseOf(position);
    const byUser = this.edits.isLabelledByUser(position);
    const none = current === null ? [["null", "no sense"]] : [];
    setOptions(sense, [...none, ...senses, [NEW_SENSE, "a new sense…"]], current);
    marker.replaceChildren(swatch(senseMarker(this.markers, current)));
    const sureness = this.edits.word.usages[position].confidence;
    const models = sureness === null ? "" : `model, ${Math.round(100 * sureness)}% sure`;
    confidence.textContent = byUser ? "your label" : current === null ? "" : models;
    confidence.classList.toggle("yours", byUser);
    confirm.hidden = byUser || current === null;
  }

  #showSelection() {
    const { all, selection, move, split, target } = this.parts;
    const count = this.#selected.size;
    for (const [position, row] of this.#rows) row.select.checked = this.#selected.has(position);
    all.checked = count > 0 && count === this.#found.length;
    all.indeterminate = count > 0 && !all.checked;
    selection.textContent = count ? `${count} selected` : `Select all ${this.#found.length}`;
    split.disabled = !count;
    move.disabled = !count || !target.options.length;
  }

  #moveSelection(target) {
    this.#move([...this.#selected], target);
    this.#selected.clear();
    this.#showSelection();
    this.parts.all.focus(); // The button that was pressed is now disabled.
  }

  #move(usages, target) {
    const { edits } = this;
    const sense = target === NEW_SENSE ? edits.split(usages) : Number(target);
    if (target !== NEW_SENSE) edits.move(usages, sense);
    this.announce(`You put ${counted(usages.length, "usage")} in “${edits.nameOf(sense)}”.`);
  }
}

/** Text as a search compares it: without case or accents, and with the long s as an s. */
function searchable(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** The alphabetical order of the corpus's language, if the browser knows its code. */
function collatorFor(language) {
  try {
    return new Intl.Collator(language);
  } catch {
    return new Intl.Collator();
  }
}
