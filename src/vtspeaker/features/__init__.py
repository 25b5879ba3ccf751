"""Cepstra and their normalisation."""
