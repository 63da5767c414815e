"""The dataset: clips, augmentation and injected faults."""
