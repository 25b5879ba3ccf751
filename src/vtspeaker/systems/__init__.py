"""One module for each way from cepstra to an i-vector."""
