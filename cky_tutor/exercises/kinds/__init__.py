"""One module for each kind of exercise. The module's name is the `kind` in a set file."""
