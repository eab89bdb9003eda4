"""Matches columns, scans a batch once, and decides its verdict from the counts."""
