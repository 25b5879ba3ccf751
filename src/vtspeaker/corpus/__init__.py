"""Segment tables, their checks and trial lists."""
