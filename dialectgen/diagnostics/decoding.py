"""From a file's bytes to the text that a `Source` holds."""

from json import detect_encoding


def plain_text(data: str | bytes) -> str:
    """The text, with `\\n` line ends and no byte-order mark.

    A byte that is not UTF-8 becomes a surrogate, as with `errors="surrogateescape"`.
    """
    if isinstance(data, bytes):
        encoding = detect_encoding(data)
        is_narrow = encoding.startswith("utf-8")
        data = data.decode(encoding, "surrogateescape" if is_narrow else "replace")
    return data.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
