# A run for each pull request, on its preview. In your own repository, `uses` is uidebug/uidebug@main.
name: ui
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  ui:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: uidebug
        uses: ./
        with:
          url: https://pr-${{ github.event.pull_request.number }}.preview.example.test
          server: https://uidebug.example.test/mcp/shop
          token: ${{ secrets.UIDEBUG_TOKEN }}
          baseline: ui-baseline.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: uidebug
          path: uidebug-out
      - if: ${{ !cancelled() && steps.uidebug.outputs.verdict != 'passed' }}
        run: gh pr comment "$NUMBER" --body-file uidebug-out/summary.md
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
