name: Check

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: bin/check

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: ./mvnw --batch-mode --no-transfer-progress -pl core,examples verify
      - name: Build and unpack the tar.gz
        run: |
          ./mvnw --batch-mode --no-transfer-progress -Dquick -DskipTests -Pdistribution -pl cli -am package
          mkdir -p target/unpacked
          tar -xzf cli/target/weft-*.tar.gz -C target/unpacked --strip-components 1
      - name: Run the launcher
        if: runner.os != 'Windows'
        env:
          UCX_TLS: tcp
        run: |
          target/unpacked/bin/weft info
          target/unpacked/bin/weft perftest --pair -t tag_lat -n 1000 -w 0
      - name: Run the Windows launcher
        if: runner.os == 'Windows'
        shell: cmd
        env:
          UCX_TLS: tcp
        run: |
          call target\unpacked\bin\weft.cmd info || exit /b 1
          call target\unpacked\bin\weft.cmd perftest --pair -t tag_lat -n 1000 -w 0
