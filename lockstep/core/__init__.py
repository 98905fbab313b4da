"""What every other package stands on: rules files, trees, the cache and findings."""
