# The action at work on the Node example.
name: Node example

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: ./.github/actions/check
        with:
          command: node conformance/examples/node/adapter.mjs
          options: --strict
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: entitykit-report
          path: entitykit-report
