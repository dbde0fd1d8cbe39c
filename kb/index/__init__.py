"""The inverted index of a domain's rows, and the compiled exact lookup in it."""
