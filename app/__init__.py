"""A proof checker and executable spec for learning-theory papers."""
