"""Tell people that a question waits or a fault needs an operator, in their own tools."""
