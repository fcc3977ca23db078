name: Prune the fuzzing corpus, and report its coverage
on:
  workflow_dispatch:
  schedule:
    - cron: "47 2 * * *"
permissions: read-all
jobs:
  prune:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: prune
          fuzz-seconds: 1200
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
  coverage:
    needs: prune
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: coverage
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: coverage
          fuzz-seconds: 1200
          sanitizer: coverage
          github-token: ${{ secrets.GITHUB_TOKEN }}
