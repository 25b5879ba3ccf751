"""One module for each kind of job, with a function `run` that writes one file."""
