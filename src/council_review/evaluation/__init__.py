"""Measure a council on labelled cases."""
