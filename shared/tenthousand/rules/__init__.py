"""Scoring, rule sets and the dice function. Pure."""
