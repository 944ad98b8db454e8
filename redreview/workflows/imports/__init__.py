"""The parts of an import. `importing.py` puts them together."""
