"""What host code can reach, given what is known: yes, no or unknown."""
