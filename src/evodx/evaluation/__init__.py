"""Resampling, metrics, thresholds and importance."""
