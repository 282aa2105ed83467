"""Tables and methods to put into a paper. They need neither Jinja2 nor matplotlib."""
