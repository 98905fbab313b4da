"""Rules files and packs, as frozen and validated values."""
