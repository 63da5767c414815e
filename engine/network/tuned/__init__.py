"""The network that Train makes: the ready-trained layers, with output layers that are fitted to a class's takes."""
