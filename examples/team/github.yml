# A review of each pull request, on its preview. In your own repository, `uses` is uidebug/uidebug@main.
name: ui
on: pull_request
permissions:
  contents: read
  pull-requests: write
  security-events: write
jobs:
  ui:
    runs-on: ubuntu-latest
    steps:
      # What is checked out is the pull request merged into its base, so HEAD^ is the base.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - id: uidebug
        uses: ./
        with:
          url: https://pr-${{ github.event.pull_request.number }}.preview.example.test
          base: https://main.preview.example.test
          changed: HEAD^
          server: https://uidebug.example.test/mcp/shop
          token: ${{ secrets.UIDEBUG_TOKEN }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: uidebug
          path: uidebug-out
      # A private repository needs GitHub Code Security for this step.
      - if: ${{ !cancelled() && steps.uidebug.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.uidebug.outputs.sarif }}
          category: uidebug
