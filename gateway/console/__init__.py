"""The pages at /console, for staff and operators."""
