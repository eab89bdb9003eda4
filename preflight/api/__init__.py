"""The public functions, one module for each. `preflight` exports them."""
