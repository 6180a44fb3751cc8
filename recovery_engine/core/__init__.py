"""One recovery in progress: the ledger, hooks and circuits around the pure protocol."""
