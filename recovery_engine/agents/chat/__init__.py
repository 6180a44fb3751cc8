"""`engine.model`: a chat model that recovers where it stands, in any graph or in none."""
