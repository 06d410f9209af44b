"""The release, as signatures and manifests record it."""

import time

VERSION = "0.3.0"
# A source file that is newer than this may not be the code that runs.
IMPORTED_AT = time.time()
