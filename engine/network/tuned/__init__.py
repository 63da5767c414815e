"""The network that Train makes: the ready-trained layers, fine-tuned on a class's takes."""
