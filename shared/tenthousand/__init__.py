"""The library that every Ten Thousand service imports."""
