"""The contract between worlds, players and reward rules. Start with `world.py` and `env.py`."""
