"""`tenk bench`: play many tables at once, and measure what it costs."""
