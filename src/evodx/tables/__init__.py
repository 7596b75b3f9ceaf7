"""Reading files, typing and checking columns, and encoding them as network inputs."""
