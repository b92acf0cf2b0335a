"""The `crisisops` command."""
