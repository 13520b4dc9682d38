"""What a message says, read without a model."""
