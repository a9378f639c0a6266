"""The solved tables that ship with the package, and the code that reads and writes them."""
