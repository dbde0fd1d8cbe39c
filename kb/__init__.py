"""A domain and its tables: loading, column types and lookup."""
