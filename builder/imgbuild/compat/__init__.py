"""What works with what: sourced facts and the rules over them."""
