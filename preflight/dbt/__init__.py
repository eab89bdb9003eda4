"""Turns contracts into the files of a dbt project."""
