"""The release gate: cases and recorded conversations, run through a real gateway that reaches no channel."""
