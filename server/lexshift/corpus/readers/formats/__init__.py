"""One module for each format. `lexshift.corpus.readers.registry` lists them."""
