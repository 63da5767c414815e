"""Joint names, joint orders and body proportions: how a sensor's points map to our skeleton."""
