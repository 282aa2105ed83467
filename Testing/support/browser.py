import os

_QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def chromium(folder, *arguments):
    """The command, with a profile in `folder`. Its sandbox refuses to run as root."""
    unsandboxed = ["--no-sandbox"] * (os.geteuid() == 0)
    return ["chromium", *_QUIET.split(), f"--user-data-dir={folder / 'profile'}", *unsandboxed, *arguments]
