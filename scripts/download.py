"""Usage: download.py URL MD5 DONE. Unpacks one LibriSpeech archive beside DONE."""

import sys
from pathlib import Path

from vtspeaker.corpus.download import download
from vtspeaker.errors import InputError, explain

url, md5, done = sys.argv[1:]
try:
    download(url, md5, Path(done).parent, Path(done))
except (InputError, OSError) as error:
    sys.exit(f"error: {explain(error)}")
