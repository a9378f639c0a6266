"""The measurements behind the figures in the docs. `make figures` runs them."""
