"""Runs the probe in an image and keeps its reports."""
