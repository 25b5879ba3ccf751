"""Metrics, intervals, tables and plots."""
