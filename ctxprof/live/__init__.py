"""What runs inside an agent's session: the status line, the hook and the skill, and `install` for setting them up."""
