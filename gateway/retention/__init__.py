"""How long things are kept, and erasing a person. The log keeps its shape: only the words in its events go."""
