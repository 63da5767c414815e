"""Where a pole, a lion or a dragon is, given the dancers who carry it.

Arrays about dancers are (frames, holders, joints, 3), with the holders in order from the head to the tail.
"""

from .holders import HOLDERS, PROPS, carrying_order, require_holders
from .paths import PropPath, Track, prop_path

__all__ = ["HOLDERS", "PROPS", "PropPath", "Track", "carrying_order", "prop_path", "require_holders"]
