"""The vocabulary for writing a paper down."""
