"""The JSON API, through which other systems start tasks, reach people, and act on approvals and tickets."""
