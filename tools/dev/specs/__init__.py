"""`make specs`: the committed copies of the API's documents, and the TypeScript declarations."""
