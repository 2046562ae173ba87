"""The councils, and the steps that they share."""
