"""The list of takes: importing, showing, labelling and deleting them."""
