"""Probes that know only the three methods and the action schema."""
