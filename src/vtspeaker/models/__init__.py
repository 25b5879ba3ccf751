"""Gaussian mixtures, VTS adaptation and the i-vector subspace."""
