name: Free the disk
description: Removes toolchains from a GitHub-hosted runner, which promises only 14 GB of free disk.
runs:
  using: composite
  steps:
    # The condition keeps it from ever deleting anything on someone's own machine.
    - if: runner.environment == 'github-hosted'
      run: |
        sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/share/swift /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
        df -h /
      shell: bash
