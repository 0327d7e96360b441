name: entitykit check
description: Check an implementation or a run store against the entitykit spec, and write a job summary.

inputs:
  command:
    description: The adapter's command, as you would type it in a shell.
    default: ""
  module:
    description: A Python port to check, instead of a command.
    default: ""
  store:
    description: A run store to check, as module:factory, instead of a command.
    default: ""
  options:
    description: More options, as you would type them, such as "--strict --baseline baseline.json".
    default: ""
  reports:
    description: The folder for report.json, junit.xml, report.html, summary.md and badge.svg.
    default: entitykit-report

outputs:
  reports:
    description: The folder that holds the reports.
    value: ${{ inputs.reports }}

runs:
  using: composite
  steps:
    - name: Install entitykit
      id: install
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
      run: python "$GITHUB_ACTION_PATH/install.py"
    - name: Check
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_MODULE: ${{ inputs.module }}
        INPUT_STORE: ${{ inputs.store }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_REPORTS: ${{ inputs.reports }}
        KIT_PYTHON: ${{ steps.install.outputs.python }}
      run: '"$KIT_PYTHON" -I "$GITHUB_ACTION_PATH/run.py"'
