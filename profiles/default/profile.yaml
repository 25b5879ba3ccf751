cores: all
# The workflow holds its own lock, which ends with its process, and writes files atomically.
nolock: true
rerun-incomplete: true
# Settings, code and inputs are in each job's digest, and so in its file name.
rerun-triggers: [mtime]
quiet: [host, reason]
