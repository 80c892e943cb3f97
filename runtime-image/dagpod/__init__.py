"""What DAG authors import, and what runs in a task pod."""
