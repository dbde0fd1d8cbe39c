"""Record linkage, which follows a booked row through edits to its table."""
