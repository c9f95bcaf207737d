"""Keeps the numbers in README.md and docs/ equal to the tables: `make docs`."""
