"""One sender in one chat: its log, the state folded from it, and the worker that moves it on."""
