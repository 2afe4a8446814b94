name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          if-no-files-found: ignore
          path: |
            target/findings
            fuzz/artifacts
