"""One row of hashed values per mention, and the kernels that make arcs of them (§7)."""
