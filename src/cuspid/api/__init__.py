"""One function a command, joining the stages to their reports."""
