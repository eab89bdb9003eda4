"""What is checked on a batch and how the verdict follows, whichever engine runs it."""
