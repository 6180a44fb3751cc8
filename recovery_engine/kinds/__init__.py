"""The kinds of call. Each runs its code and describes its failures, and records nothing."""
