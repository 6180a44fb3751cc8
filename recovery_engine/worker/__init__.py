"""Carry out recorded answers: resume one thread, or keep a worker that resumes them all."""
