"""Records from a Kinect v2, or from a recording played in its place, and follows the dancer live."""
