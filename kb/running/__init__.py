"""`kb run`: a command run as it would be alone, and what can be learned when it fails."""
