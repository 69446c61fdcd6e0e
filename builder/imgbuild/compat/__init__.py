"""What works with what: the facts (data/), the defaults that complete a cell, and the rules that judge it."""
