"""False findings between texts that differ only in who wrote them."""

from itertools import combinations
from statistics import fmean

from lexshift.client import Client, Subcorpus

# Common words of several parts of speech, which were not chosen for how they come out.
WORDS = ("дом", "рука", "свет", "дорога", "слово", "голова", "стоять", "идти", "чистый", "старый")


def report(client: Client) -> None:
    """RusLit has a folder for each author. Every way to halve the authors is tried."""
    authors = sorted({line.metadata["folder"] for line in client.concordance(WORDS[0])})
    first, *others = authors
    halves = [[first, *rest] for rest in combinations(others, len(authors) // 2 - 1)]
    for name, group_by in (("default settings", None), ("documents as the unit", "document")):
        verdicts = []
        for half in halves:
            sides = {"one": half, "other": [each for each in authors if each not in half]}
            groups = {label: Subcorpus(where={"folder": own}) for label, own in sides.items()}
            verdicts += [
                word.verdict for word in client.compare_words(WORDS, groups, group_by=group_by)
            ]
        shares = (f"{v} {fmean(each == v for each in verdicts):.0%}" for v in sorted(set(verdicts)))
        print(f"RusLit's {len(authors)} authors in halves, {len(verdicts)} trials, {name}:")
        print(f"  {', '.join(shares)}", flush=True)
