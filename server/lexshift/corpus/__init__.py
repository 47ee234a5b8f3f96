"""Reading dated texts, the index, and search by lemma."""
