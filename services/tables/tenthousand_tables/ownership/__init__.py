"""Which partitions this worker holds."""
