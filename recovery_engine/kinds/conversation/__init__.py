"""Read an agent's conversation: its exchanges, its tools' results and its repetitions."""
