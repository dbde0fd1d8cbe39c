"""Named benchmarks, and running the trials of a comparison."""
