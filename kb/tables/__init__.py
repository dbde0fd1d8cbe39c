"""A task's table: reading it, its rows, and what its cells mean."""
