"""What differs between a function, a node, a batch, an undo, a tool and a model."""
