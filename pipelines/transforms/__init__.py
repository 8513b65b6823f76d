"""The stages from which jobs are composed."""
