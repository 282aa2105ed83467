"""zlib-ng, which unpacks a mask's long runs of zeros some 30 times faster than zlib."""

import gzip
import zlib
from typing import Any

fast_gzip: Any
fast_zlib: Any
try:
    from zlib_ng import gzip_ng, zlib_ng

    fast_gzip, fast_zlib = gzip_ng, zlib_ng
except ImportError:  # Slicer's own zlib is zlib-ng
    fast_gzip, fast_zlib = gzip, zlib

ERRORS = zlib.error, fast_zlib.error
