/**
 * One word's senses as the reader has corrected them. Senses and usages are known by their
 * positions in the word's data, and a new sense takes the next free position.
 *
 * Each correction is kept in the browser's storage at once, and announced by a "change" event.
 */
class WordEdits extends EventTarget {
  #history = [];
  #state;
  isStored = true;

  constructor(word) {
    super();
    this.word = word;
    // The key is a hash of the word's usages and senses, so edits never reach another run's.
    this.key = `lexshift-edits-${word.hash}`;
    this.#state = this.#read();
    // The same report may be open in a second tab.
    addEventListener("storage", (event) => {
      if (event.key !== this.key) return;
      this.#history = [];
      this.#state = this.#read();
      this.dispatchEvent(new Event("change"));
    });
  }

  get isEdited() {
    return Object.keys({ ...this.#state.names, ...this.#state.moved }).length > 0;
  }

  get isUnsaved() {
    return this.isEdited && !this.#state.saved;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** The senses that have a usage, each with the positions of its usages. */
  senses() {
    const members = new Map();
    this.word.usages.forEach((_, usage) => {
      const sense = this.senseOf(usage);
      if (sense === null) return;
      if (!members.has(sense)) members.set(sense, []);
      members.get(sense).push(usage);
    });
    return new Map([...members].sort(([one], [other]) => one - other));
  }

  senseOf(usage) {
    return this.#state.moved[usage] ?? this.word.usages[usage].sense;
  }

  nameOf(sense) {
    return this.#state.names[sense] ?? this.word.senses[sense];
  }

  /** Whether a person chose the usage's sense, on this page or before the run. */
  isLabelledByUser(usage) {
    return usage in this.#state.moved || this.word.usages[usage].byUser;
  }

  /** The sense that has this name. The saved table tells senses apart by their names alone. */
  senseNamed(name) {
    const same = (sense) => this.nameOf(sense).toLowerCase() === name.toLowerCase();
    return [...this.senses().keys()].find(same);
  }

  rename(sense, name) {
    this.#edit((state) => (state.names[sense] = name));
  }

  move(usages, sense) {
    this.#edit((state) => usages.forEach((usage) => (state.moved[usage] = sense)));
  }

  /** Moves usages to a new sense, and returns it. */
  split(usages) {
    const named = Object.keys(this.#state.names).map(Number);
    const sense = Math.max(this.word.senses.length - 1, ...named) + 1;
    let number = sense + 1;
    while (this.senseNamed(`sense ${number}`) !== undefined) number++;
    this.#edit((state) => {
      state.names[sense] = `sense ${number}`;
      for (const usage of usages) state.moved[usage] = sense;
    });
    return sense;
  }

  discard() {
    this.#edit((state) => Object.assign(state, { names: {}, moved: {} }));
  }

  undo() {
    this.#keep({ ...this.#history.pop(), saved: false });
  }

  markSaved() {
    if (this.isUnsaved) this.#keep({ ...this.#state, saved: true });
  }

  #edit(change) {
    this.#history.push(this.#state);
    const state = { ...structuredClone(this.#state), saved: false };
    change(state);
    this.#keep(state);
  }

  #keep(state) {
    this.#state = state;
    try {
      if (this.isEdited) localStorage.setItem(this.key, JSON.stringify(state));
      else localStorage.removeItem(this.key);
      this.isStored = true;
    } catch {
      this.isStored = false; // Storage is full or switched off, and the page will say so.
    }
    this.dispatchEvent(new Event("change"));
  }

  #read() {
    const unedited = { names: {}, moved: {}, saved: false };
    try {
      return { ...unedited, ...JSON.parse(localStorage.getItem(this.key)) };
    } catch {
      return unedited;
    }
  }
}
