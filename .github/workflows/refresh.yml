name: Refresh the locks

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: refresh

jobs:
  # Solving may run a source package's own code, so this job can write nothing.
  lock:
    name: Lock
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: imgbuild lock --all --upgrade
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: locks
          path: locks

  propose:
    name: Open a pull request
    needs: lock
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the branch
      pull-requests: write # to open the pull request
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: locks
          path: locks
      - name: Propose what changed
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add locks
          if git diff --cached --quiet; then exit 0; fi
          git switch --create refresh-locks
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Refresh the locks'
          gh auth setup-git
          git push --force origin refresh-locks
          if [ "$(gh pr list --repo "$GITHUB_REPOSITORY" --head refresh-locks --json isCrossRepository --jq 'any(.isCrossRepository | not)')" = false ]; then
            gh pr create --repo "$GITHUB_REPOSITORY" --head refresh-locks --title 'Refresh the locks' \
              --body 'The newest packages that each cell allows. If no checks have started, close and reopen this.'
          fi
