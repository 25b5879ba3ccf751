"""Words and phones: recognition, alignment and syllables."""
