"""From vectors to calibrated scores."""
