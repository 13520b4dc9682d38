"""Tool contracts, and the one pipeline that every call passes."""
