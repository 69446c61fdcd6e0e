name: Set up imgbuild
description: Installs imgbuild from the checkout.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.12"
    - run: python -m pip install --quiet --editable .
      shell: bash
