"""Audio reading, speech level, noise mixing and speech detection."""
