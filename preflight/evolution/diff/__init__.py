"""The changes between two versions of a contract, and the gate on them."""
