"""Fuzz targets. Each has `SEEDS`, and a `run(data)` that may raise nothing but `LockstepError`."""
