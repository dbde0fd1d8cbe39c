"""The steps of a live turn that come before and after the compiled core."""
