/** Brings one word's section to life. The concordance is built when it is first opened. */
function setUpWord(article, edits, shared) {
  const { edited, map: mapRoot, workbench } = partsOf(article);
  let concordance = null;
  const openConcordance = () => {
    workbench.open = true;
    if (concordance) return;
    workbench.append(fromTemplate("workbench"));
    const parts = partsOf(workbench);
    const onFilter = (usages) => map?.highlight(usages);
    new SenseList(parts.senseList, edits, shared);
    concordance = new Concordance(parts.concordance, edits, { ...shared, onFilter });
  };
  const onPick = (usages) => {
    if (!usages.length) return concordance?.pick([]);
    openConcordance();
    concordance.pick(usages);
    workbench.querySelector(".usages li")?.scrollIntoView({ block: "nearest" });
  };
  const map = mapRoot && new UsageMap(mapRoot, edits, shared.markers, onPick);
  workbench?.addEventListener("toggle", () => workbench.open && openConcordance());

  const showEdits = () => {
    edited.hidden = !edits.isEdited;
    for (const title of article.querySelectorAll("[data-sense]")) {
      title.textContent = edits.nameOf(title.dataset.sense);
    }
  };
  edits.addEventListener("change", showEdits);
  showEdits();
}

/** Paper cannot be clicked on, so senses and figures are unfolded while the page is printed. */
function unfoldForPrint() {
  let unfolded = [];
  addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll(":is(.sense, .counts):not([open])")];
    for (const details of unfolded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of unfolded) details.open = false;
  });
}

function main() {
  const { words, columns, markers, language } = JSON.parse(
    document.getElementById("data").textContent,
  );
  const allEdits = words.map((word) => new WordEdits(word));
  const bar = new SavingBar(document.getElementById("saving"), allEdits, columns);
  const shared = { markers, language, announce: (news) => bar.announce(news) };
  document.querySelectorAll("article").forEach((article, position) => {
    setUpWord(article, allEdits[position], shared);
  });
  makeSortable(document.querySelector(".ranking"));
  unfoldForPrint();
}

main();
