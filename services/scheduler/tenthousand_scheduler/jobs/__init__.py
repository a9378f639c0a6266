"""Periodic jobs. Several schedulers can run, because each job is claimed or is safe to repeat."""
