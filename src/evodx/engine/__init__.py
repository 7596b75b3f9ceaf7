"""Evolution and back-propagation on arrays. Nothing here knows about tables or scikit-learn."""
