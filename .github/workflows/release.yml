# Pushing the tag vX.Y.Z checks that commit, publishes its release and points vX at it.
name: Release
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']
permissions:
  contents: read
concurrency: release
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: The tag is the package's version
        run: |
          version="v$(node --print "require('./package.json').version")"
          if [ "$version" != "$GITHUB_REF_NAME" ]; then
            echo "::error::package.json says $version. Correct it, rebuild dist/ and tag again."
            exit 1
          fi
      - run: npm ci
      - name: dist/ is what the source builds
        run: |
          npm run bundle
          if [ -n "$(git status --porcelain dist)" ]; then
            echo "::error::dist/ is stale. Run npm run bundle, commit it and tag again."
            exit 1
          fi
      - run: npm test

  # The Marketplace lists releases, not tags.
  release:
    needs: verify
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - name: Publish the release, unless it was made by hand
        run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  move-major-tag:
    needs: verify
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          # GitHub can refuse the default token when a tag moves across a change to a workflow file.
          token: ${{ secrets.RELEASE_TOKEN || github.token }}
      - name: Move the tag, unless this patches an older release
        run: |
          major="${GITHUB_REF_NAME%%.*}"
          latest="$(git tag --list "$major.*" --sort=version:refname | grep -E '^v[0-9.]+$' | tail -n 1)"
          if [ "$latest" = "$GITHUB_REF_NAME" ] && ! git push --force origin "HEAD:refs/tags/$major"; then
            echo "::error::$major was not moved. Move it by hand, or set the secret RELEASE_TOKEN to a token that may write contents and workflows."
            exit 1
          fi
