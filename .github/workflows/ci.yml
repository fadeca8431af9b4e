name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  # pip would keep a second copy of each wheel, and a runner is promised only 14 GB.
  PIP_NO_CACHE_DIR: "1"

jobs:
  test:
    name: ${{ matrix.job }}
    strategy:
      fail-fast: false
      matrix:
        job: [lint, quick, lab-builds, lab-doctor, lab-routes, lab-python, lab-layouts, lab-whole-toolkit, lab-add-ons,
          lab-others, faults, demo]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run "$JOB"
        env:
          JOB: ${{ matrix.job }}
