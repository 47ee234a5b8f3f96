/** The list of a word's senses, in which the reader renames and merges them. */
class SenseList {
  #rows = new Map(); // by sense

  constructor(root, edits, { markers, announce }) {
    Object.assign(this, { edits, markers, announce, parts: partsOf(root) });
    const { merge, mergeFrom, mergeInto, undo, discard } = this.parts;
    merge.addEventListener("click", () => this.#merge(+mergeFrom.value, +mergeInto.value));
    undo.addEventListener("click", () => {
      edits.undo();
      announce("Your last edit was undone.");
    });
    discard.addEventListener("click", () => {
      edits.discard();
      announce("Your edits of this word were discarded. Undo brings them back.");
      undo.focus();
    });
    edits.addEventListener("change", () => this.#show());
    this.#show();
  }

  #show() {
    const { edits } = this;
    const { senses: list, merging, mergeFrom, mergeInto, undo, discard } = this.parts;
    const senses = edits.senses();
    // Rows are made anew only when the senses are others, so that the focus stays where it is.
    if (String([...senses.keys()]) !== String([...this.#rows.keys()])) {
      this.#rows = new Map([...senses.keys()].map((sense) => [sense, this.#makeRow(sense)]));
      list.replaceChildren(...this.#rows.values());
    }
    for (const [sense, usages] of senses) {
      const { name, count } = partsOf(this.#rows.get(sense));
      const yours = usages.filter((usage) => edits.isLabelledByUser(usage)).length;
      name.value = edits.nameOf(sense);
      count.textContent = counted(usages.length, "usage") + (yours ? `, ${yours} by you` : "");
    }
    const options = [...senses.keys()].map((sense) => [sense, edits.nameOf(sense)]);
    setOptions(mergeFrom, options, options.at(-1)?.[0]);
    setOptions(mergeInto, options);
    merging.hidden = senses.size < 2;
    undo.disabled = !edits.canUndo;
    discard.disabled = !edits.isEdited;
  }

  #makeRow(sense) {
    const row = fromTemplate("sense-row");
    const { name } = partsOf(row);
    row.prepend(swatch(senseMarker(this.markers, sense)));
    name.ariaLabel = `Name of sense ${sense + 1}`;
    name.addEventListener("change", () => this.#rename(sense, name.value.trim()));
    return row;
  }

  #rename(sense, name) {
    const { edits } = this;
    const holder = edits.senseNamed(name) ?? sense;
    if (!name) {
      this.announce("A sense needs a name.");
    } else if (holder !== sense) {
      this.announce(`Another sense is called “${name}”. To join the two, merge them.`);
    } else {
      edits.rename(sense, name);
      this.announce(`The sense is now called “${name}”.`);
    }
    this.#show();
  }

  #merge(sense, into) {
    const { edits } = this;
    if (sense === into) return this.announce("Choose two different senses to merge.");
    edits.move(edits.senses().get(sense), into);
    this.announce(`“${edits.nameOf(sense)}” is now part of “${edits.nameOf(into)}”.`);
    if (this.parts.merging.hidden) this.parts.undo.focus();
  }
}
