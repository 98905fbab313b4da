"""What the commands that report no findings print."""
