"""What a job keeps as it works, to report on it and to resume it."""
