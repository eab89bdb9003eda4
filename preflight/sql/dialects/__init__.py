"""One module for each engine, with all that it does differently."""
