/** Lets the reader sort the ranking by any column whose heading is a button. */
function makeSortable(table) {
  for (const button of table.querySelectorAll("th button")) {
    const heading = button.parentElement;
    button.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const order = (one, other) => {
        const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
        if (!("value" in a.dataset)) return sign * a.textContent.localeCompare(b.textContent);
        // Words without the figure stay last.
        const [x, y] = [a.dataset.value, b.dataset.value];
        return (x === "") - (y === "") || sign * (x - y);
      };
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(order));
    });
  }
}
