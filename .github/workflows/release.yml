# A tag such as v1.2.3 becomes a release. One such as v1.2.3-rc.1 becomes a pre-release.
name: release
on:
  push:
    tags: ["v*.*.*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TAG: ${{ github.ref_name }}
      PRERELEASE: ${{ contains(github.ref_name, '-') }}
      TO_NPM: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - run: make dist-npm VERSION="$TAG"
      - name: Try the archive
        working-directory: ${{ runner.temp }}
        env:
          # Ubuntu's AppArmor may give Chrome no sandbox. The only page is our own demo.
          UIDEBUG_NO_SANDBOX: "1"
        run: |
          tar -xzf "$GITHUB_WORKSPACE/dist/uidebug-linux-amd64.tar.gz" --strip-components=1
          test "$(./uidebug version)" = "uidebug $TAG"
          ./uidebug demo
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$TAG" --verify-tag --prerelease="$PRERELEASE" --notes "CHANGELOG.md has the upgrade steps." dist/*.tar.gz dist/SHA256SUMS
      # The platforms go first, so that nobody can install a version whose binary is not there yet.
      - name: Publish the npm packages
        if: env.TO_NPM == 'true'
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          CHANNEL: ${{ env.PRERELEASE == 'true' && 'next' || 'latest' }}
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NODE_AUTH_TOKEN"
          for package in ./dist/npm/platforms/*.tgz ./dist/npm/*.tgz; do
            npm publish "$package" --access public --tag "$CHANNEL"
          done
