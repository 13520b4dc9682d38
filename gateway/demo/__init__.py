"""The page of `replyline demo`: the after-sales template, seen by all of its people at once."""
