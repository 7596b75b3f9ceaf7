"""The scikit-learn classes: each is a choice of settings for the engine."""
