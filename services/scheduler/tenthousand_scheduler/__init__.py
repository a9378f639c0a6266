"""Tells tables when their time is up."""
