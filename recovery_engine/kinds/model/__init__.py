"""Judge a chat model's replies, and mend the requests that its provider refuses."""
