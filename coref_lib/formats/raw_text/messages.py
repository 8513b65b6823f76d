"""E-mail, by Python's parser."""

from typing import Any

import webencodings

from coref_lib.markup.prose import HTML
from coref_lib.runtime.errors import InputError, quoted

_HEADERS = {"title": "subject", "from": "from", "to": "to", "date": "date"}


def read_message(data: bytes, encoding: str | None) -> tuple[dict[str, str], str | None, int]:
    """Its fields, the markup of its body, and the number of its attachments."""
    import email.policy

    try:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        bodies: list[Any] = [message.get_body((kind,)) for kind in ("plain", "html")]
        fields = {name: str(message[key]) for name, key in _HEADERS.items() if key in message}
    except Exception as error:  # such as for parts that nest without end
        raise InputError(f"this message cannot be parsed: {error!r}") from error
    written = (b for b in bodies if b is not None and b.get_payload(decode=True).strip())
    if (body := next(written, None)) is None:
        raise InputError("this message has no text")
    # A picture in the body parts it in two.
    others, kind = list(message.iter_attachments()), body.get_content_type()
    rest = [p for p in others if p.get_content_type() == kind and not p.get_filename()]
    text = "\n\n".join(_decoded(part, encoding) for part in (body, *rest))
    return {"text": text} | fields, HTML if kind == "text/html" else None, len(others) - len(rest)


def _decoded(part: Any, encoding: str | None) -> str:
    charset = part.get_content_charset("unknown")
    if "unknown" in charset:
        charset = encoding or "utf-8"
    try:
        codec = getattr(webencodings.lookup(charset), "codec_info", None)
        return part.get_payload(decode=True).decode(codec.name if codec else charset)
    except (LookupError, ValueError):
        cause = f"its text is not in {quoted(charset)}; if it declares none, pass --encoding"
        raise InputError(cause) from None
