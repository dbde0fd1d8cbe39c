"""Tokens, quantities and grammars, which know of no domain."""
