"""Reports, plots, the model file and exports."""
