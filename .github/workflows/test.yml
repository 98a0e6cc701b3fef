name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheels:
    name: Make the wheels
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sudo apt-get update && sudo apt-get install --yes qemu-user
      - run: make test-wheels ARGS="-m 'not foreign'"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  from-wheel:
    name: Wheel, ${{ matrix.platform.runner }}, Python ${{ matrix.python }}
    needs: wheels
    runs-on: ${{ matrix.platform.runner }}
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
        platform:
          - { runner: ubuntu-latest, tag: manylinux_2_17_x86_64 }
          - { runner: ubuntu-24.04-arm, tag: manylinux_2_17_aarch64 }
          - { runner: windows-latest, tag: win_amd64 }
          - { runner: macos-latest, tag: macosx_11_0_arm64 }
          - { runner: macos-15-intel, tag: macosx_11_0_x86_64 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: python -m pip install "$(echo dist/*-${{ matrix.platform.tag }}.whl)[dev]"
      - run: python -m pytest -n auto --dist loadfile tests

  from-source:
    name: Source, ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --verbose --editable ".[dev]"
      - run: python -m pytest -n auto --dist loadfile
      - if: matrix.runner == 'ubuntu-latest'
        run: make lint lint-pages test-slow
