"""The experiment's settings: their schema, their checks and what they stand for."""
