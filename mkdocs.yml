# The manual. `make docs` builds it into site/, and `mkdocs serve` shows it while you write.
site_name: lexshift
site_description: Which words changed meaning, when, and on what evidence

# Pages are plain files, so the site can also be read straight from the disk.
use_directory_urls: false

theme:
  name: material
  font: false # the reader's own fonts, so that no page calls another host
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    primary: blue grey

extra_css: [style.css]

# In strict mode each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          # The source is read and never imported, so the build loads no torch.
          paths: [client, server]
          options:
            allow_inspection: false
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            filters: ["!^_"]

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - Glossary: glossary.md
  - Study your texts:
      - The corpus: corpus.md
      - Finding words: search.md
      - Commands: commands.md
      - Outputs: outputs.md
      - The report and figures: report.md
      - Your own senses: senses.md
      - Two words in two contexts: contexts.md
  - Method and accuracy:
      - Scores: scores.md
      - Accuracy: accuracy.md
      - Results of the models: results.md
      - DeepMistake: deepmistake.md
  - Write programs:
      - SDK and API: sdk.md
      - Python reference: api.md
  - Make a model:
      - Training: training.md
      - Evaluation: evaluation.md
  - Run a service:
      - Serving: serving.md
      - Operations: operations.md
      - Deployment: deployment.md
      - Performance: performance.md
      - Command times: command-times.md
  - Work on lexshift:
      - Architecture: architecture.md
      - Extending lexshift: extending.md
