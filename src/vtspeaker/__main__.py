import sys

from vtspeaker.cli import main

sys.exit(main())
