const TABLE_NAME = "senses.csv";
// A browser renames a second download, so the file's name is not given.
const NEXT_STEP = "The table is among your downloads. Give it to “lexshift change” with --senses.";
const EXAMPLES = 5; // of each sense

/** The bar that tells of the reader's edits, and saves the table that `--senses` takes. */
class SavingBar {
  constructor(root, words, columns) {
    Object.assign(this, { root, words, columns, parts: partsOf(root) });
    for (const edits of words) edits.addEventListener("change", () => this.announce(""));
    this.parts.save.addEventListener("click", () => this.#save());
    addEventListener("beforeunload", (event) => {
      if (words.some((edits) => edits.isUnsaved && !edits.isStored)) event.preventDefault();
    });
    this.announce("");
  }

  /** Says what has just happened, and after it whether there are edits to save. */
  announce(news) {
    const unsaved = this.words.filter((edits) => edits.isUnsaved);
    const isEdited = this.words.some((edits) => edits.isEdited);
    let state = isEdited ? NEXT_STEP : "";
    if (unsaved.length) state = `${counted(unsaved.length, "word")} with unsaved edits.`;
    if (unsaved.some((edits) => !edits.isStored)) {
      state += " This browser cannot keep them, so save before you close the page.";
    }
    this.root.hidden = !(news || state);
    this.parts.state.textContent = `${news} ${state}`.trim();
    this.parts.save.disabled = !isEdited;
  }

  #save() {
    const keepsAll = this.parts.extent.value === "all";
    const rows = this.words.flatMap((edits) => tableRows(edits, this.columns, keepsAll));
    // The byte order mark tells a spreadsheet that the file is in UTF-8.
    const lines = ["\ufeff", ...[this.columns, ...rows].map(csvLine)];
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    element("a", { href, download: TABLE_NAME }).click();
    for (const edits of this.words) edits.markSaved();
  }
}

/** A row for each usage. Its sense is blank where the next run is to leave it to the model. */
function tableRows(edits, columns, keepsAll) {
  const kept = new Set(edits.isEdited ? keptExamples(edits, keepsAll ? Infinity : EXAMPLES) : []);
  return edits.word.usages.map((usage, position) => {
    const byUser = edits.isLabelledByUser(position);
    const isLabelled = byUser || kept.has(position);
    const own = {
      sense: isLabelled ? guarded(edits.nameOf(edits.senseOf(position))) : "",
      labelled_by: byUser ? "user" : isLabelled ? "model" : "",
      ...(kept.has(position) ? {} : { confidence: byUser ? "1" : "" }),
      checksum: "", // Without it, `--usages` will not write over this table.
    };
    return columns.map((name, column) => own[name] ?? usage.cells[column]);
  });
}

/**
 * The usages that the model is surest of in each sense. Without them a renamed sense would have
 * no example, and a sense that was split would follow the part that the reader split off.
 */
function keptExamples(edits, count) {
  const confidence = (usage) => edits.word.usages[usage].confidence ?? 0;
  return [...edits.senses().values()].flatMap((usages) =>
    usages
      .filter((usage) => !edits.isLabelledByUser(usage))
      .sort((one, other) => confidence(other) - confidence(one))
      .slice(0, count),
  );
}

/** A name that no spreadsheet will run as a formula, guarded as in lexshift's other tables. */
function guarded(name) {
  return name.replace(/\p{Cc}/gu, " ").replace(/(^|;)(?=['\s"]*[=+\-@])/g, "$1'");
}

function csvLine(cells) {
  return `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\r\n`;
}
