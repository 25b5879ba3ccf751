cores: all
# The workflow holds its own lock, which ends with its process, and writes files atomically.
nolock: true
rerun-incomplete: true
# Settings, code and inputs are in each job's digest, and so in its file name.
rerun-triggers: [mtime]
scheduler: greedy  # the default starts a solver for every job
quiet: [host, reason]
