"""Where a pole, a lion or a dragon is, given the dancers who carry it.

Arrays about dancers are (frames, holders, joints, 3), with the holders in order from the head to the tail.
"""

from .holders import HOLDERS, PROPS, require_holders
from .paths import PropPath, Track, prop_path

__all__ = ["HOLDERS", "PROPS", "PropPath", "Track", "prop_path", "require_holders"]
