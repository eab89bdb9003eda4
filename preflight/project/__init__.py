"""Finds a project, reads its contracts with their defaults, and lists their files."""
