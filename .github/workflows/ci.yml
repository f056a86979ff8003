name: CI

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    # Nothing is pinned or cached, so the weekly run meets the newest releases.
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04 # comes with Chromium
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        id: newest
        with:
          python-version: "3.13"
          update-environment: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run
        env:
          PYTHON313: ${{ steps.newest.outputs.python-path }}
