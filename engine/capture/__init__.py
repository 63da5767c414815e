"""Records from a Kinect v2 or a camera, or from a recording played in their place, and follows the dancer live."""
