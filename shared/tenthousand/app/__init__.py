"""The use cases that routes, commands and scheduler jobs share.

They return data and raise `Refusal`. They know nothing of HTTP, rate limits or printing.
"""
