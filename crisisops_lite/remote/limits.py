"""The server's defaults, apart from it so that `--help` need not load openenv."""

MAX_SESSIONS = 512
"""Over WebSocket, and as many again over HTTP."""
IDLE_SECONDS = 600.0
