"""The databases that `load` can write to, behind one interface."""
