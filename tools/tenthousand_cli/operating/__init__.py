"""`tenk status` and `tenk admin`."""
