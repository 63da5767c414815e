"""The Record step: recording a class, and practising live."""
