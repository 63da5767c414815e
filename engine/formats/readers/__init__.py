"""One module for each kind of layout. Each offers candidates for where the bodies are."""
