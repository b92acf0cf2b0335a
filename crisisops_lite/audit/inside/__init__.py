"""Probes for worlds on our contract, which can see the secrets and the score."""
