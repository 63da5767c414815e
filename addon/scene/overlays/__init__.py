"""What is drawn round the dancers: floors, labels, pointers and charts."""
