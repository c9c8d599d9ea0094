"""Find what is wrong in a KB, above all its duplicates, and merge those that a person confirms."""
