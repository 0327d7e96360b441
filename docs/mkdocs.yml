site_name: entitykit
site_description: A conformance kit for persistent AI entities
# The site mirrors the repository, so that every link works in both. `site_hooks.py` adds the pages.
docs_dir: assets
site_dir: ../site
use_directory_urls: false
strict: true
hooks: [site_hooks.py]
extra_css: [manual.css]

validation:
  anchors: warn
  unrecognized_links: warn
  nav:
    omitted_files: info

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.top, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: indigo
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: indigo
      toggle: {icon: material/weather-sunny, name: Switch to light}

markdown_extensions:
  - attr_list
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Home: README.md
  - Guides:
      - Porting a profile: docs/porting.md
      - Each language's traps: docs/traps.md
      - Checking a run store: docs/stores.md
      - Auditing a run store: docs/audit.md
      - A PostgreSQL store: docs/postgres-tutorial.md
      - Auditing a store: docs/audit.md
      - Failing machines: docs/machine-faults.md
      - Gating a release: docs/ci.md
      - Inspecting a home: docs/inspect.md
  - Specification:
      - Overview: spec/index.md
      - Terms: spec/terms.md
      - Protocol: spec/protocol.md
      - Case format: spec/case-format.md
      - The failing machine: spec/machine.md
      - Machine faults: spec/machine.md
      - identity: spec/identity.md
      - identity-write: spec/identity-write.md
      - run-store: spec/run-store.md
      - track-record: spec/track-record.md
      - residency: spec/residency.md
      - tool-failure: spec/tool-failure.md
      - avatar: spec/avatar.md
      - blocks: spec/blocks.md
      - Deviations: spec/deviations.md
      - Schemas: schemas/index.md
  - Reference:
      - Command line: docs/cli.md
      - The Python reference: docs/reference.md
      - Limits: docs/limits.md
      - What the kit catches: docs/detection.md
      - Speed: docs/speed.md
      - Architecture: docs/architecture.md
      - Changelog: docs/changelog.md
