name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: The tag names the crates' version
        run: test "v$(cargo pkgid --package cuda-shim | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - name: Check advisories, licences and sources
        run: |
          tests/lab/provision auditors
          ~/.cache/cuda-shim-lab/auditors/bin/cargo-deny check

  packages:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: packaging/build wheel conda
      # Both runners build the same sdist and cuda-shim-auto, and `publish` unpacks their artifacts into one folder.
      - if: runner.arch != 'X64'
        run: rm -r dist/wheel/*.tar.gz dist/auto
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/wheel
            dist/auto
            dist/conda/*/*.conda

  try:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: packaging/try

  publish:
    needs: [test, audit, packages, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - uses: rust-lang/crates-io-auth-action@v1
        id: crates
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/wheel
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/auto
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/{wheel,auto}/*.{whl,tar.gz} dist/conda/*/*.conda
        env:
          GH_TOKEN: ${{ github.token }}
