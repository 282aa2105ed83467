"""A backend supplies boundaries and nearest distances. Everything else is shared."""


class Backend:
    name = "cpu"


CPU = Backend()


def backend_named(n):
    return CPU


def resolve_backend(n, on_cluster=False):
    return "cpu"
