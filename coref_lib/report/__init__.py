"""The HTML report and charts."""
