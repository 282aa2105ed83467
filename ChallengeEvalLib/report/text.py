"""Makes users' names safe to show."""


def printable(text: str) -> str:
    """The text with a question mark for each control character, line breaks among them."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
