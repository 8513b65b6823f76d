"""Quotations, and who says them to whom."""
