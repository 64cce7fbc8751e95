"""`dialectgen fmt`: text to words, words to phrases, line breaks, and text again."""
