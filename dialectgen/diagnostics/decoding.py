"""From a file's bytes to the text that a `Source` holds."""

import codecs

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def plain_text(data: str | bytes) -> str:
    """The text, with `\\n` line ends and no byte-order mark.

    A byte that is not UTF-8 becomes a surrogate, as with `errors="surrogateescape"`.
    """
    if isinstance(data, bytes):
        wide = _wide_encoding(data)
        data = (
            data.decode(wide, "replace")
            if wide
            else data.decode(errors="surrogateescape")
        )
    return data.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:200:2], data[1:200:2]
    if odd.count(0) * 2 > len(odd) and 0 not in even[:1]:
        return "utf-16-le"
    if even.count(0) * 2 > len(even) and 0 not in odd[:1]:
        return "utf-16-be"
    return None
