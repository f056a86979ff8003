"""Shared code of the Football Bayes course."""
