"""What each target really compiles: links, layers, includes and live `#if` branches."""
