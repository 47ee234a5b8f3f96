"""Writes made-up training and evaluation sets, in the layouts of the public ones."""

import json
import random
from itertools import product

from helpers.corpora import ORDINARY, topic_sentence
from helpers.usages import MONEY, RIVER, bank_usages, judged_pairs


def write_judged_pairs(folder):
    """A made-up set in MCL-WiC's layout."""
    folder.mkdir(exist_ok=True)
    (folder / "rushifteval").mkdir()
    (folder / "rushifteval/annotated_testset.tsv").write_text("word\t1\t2\t3\n")
    rows, tags = [], []
    for number, (*usages, same) in enumerate(judged_pairs(660, seed=0)):
        rows.append({"id": number, "lemma": "bank"})
        for side, u in enumerate(usages, start=1):
            rows[-1] |= {f"sentence{side}": u.text, f"start{side}": u.start, f"end{side}": u.end}
        tags.append({"id": number, "tag": "T" if same else "F"})
    for stem, part in (
        ("training/training", slice(600)),
        ("dev/multilingual/dev", slice(600, 660)),
    ):
        path = folder / "mcl-wic/MCL-WiC" / stem
        path.parent.mkdir(parents=True)
        path.with_suffix(".en-en.data").write_text(json.dumps(rows[part]))
        path.with_suffix(".en-en.gold").write_text(json.dumps(tags[part]))
    return folder


def write_topic_pairs(path):
    generator, rows = random.Random(0), ["word,text1,text2,judgment"]
    for word in generator.choices(ORDINARY + ["bank", "bench"] * 15, k=2520):
        topics = generator.choices([RIVER, MONEY], k=2)
        texts = [topic_sentence(generator, word, topic) for topic in topics]
        rows.append(",".join([word, *texts, "4" if topics[0] == topics[1] else "1"]))
    path.write_text("\n".join(rows))


def write_graphs(folder):
    """Twelve words, of which the nth has n of its twelve later usages in a new sense."""
    stats = ["lemma\tchange_graded"]
    for word in range(12):
        earlier = bank_usages(RIVER[:2], 12, word)
        later = bank_usages(MONEY[:2], word, word) + bank_usages(RIVER[:2], 12 - word, 50 + word)
        uses = ["grouping\tidentifier\tcontext\tindexes_target_token"]
        for period, usages in enumerate((earlier, later)):
            uses += [
                f"{period}\t{period}-{n}\t{u.text}\t{u.start}:{u.end}" for n, u in enumerate(usages)
            ]
        judgments = ["identifier1\tidentifier2\tannotator\tjudgment"]
        for n, annotator in product(range(12), range(2)):
            judgment = 1 + annotator * (n % 2) if n < word else 4
            judgments.append(f"0-{n}\t1-{n}\tannotator{annotator}\t{judgment}")
        own = folder / "data" / f"word{word}"
        own.mkdir(parents=True)
        (own / "uses.csv").write_text("\n".join(uses))
        (own / "judgments.csv").write_text("\n".join(judgments))
        stats.append(f"word{word}\t{word / 12}")
    (folder / "stats").mkdir()
    (folder / "stats/stats_groupings.csv").write_text("\n".join(stats))
    return folder
