"""WeCom's signed and encrypted callbacks."""

import base64
import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from typing import Annotated
from xml.etree import ElementTree

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from pydantic import AfterValidator, SecretStr

from channels.base import Forbidden, Malformed

_PAD_TO = 32  # not AES's own 16
#: A frame is 16 random bytes, the message's length in 4, the message, and whom it is for.
_LENGTH_AT, _MESSAGE_AT = 16, 20
_CANNOT_DECRYPT = "cannot decrypt; compare `encoding_aes_key` with the WeCom console"
#: Only a declaration may come before the root. With no document type, no entity can expand.
_XML_START = re.compile(rb"\s*(?:<\?xml[^<>]*\?>\s*)?<xml")


def _aes_key(value: SecretStr) -> SecretStr:
    key = value.get_secret_value()
    try:
        valid = len(base64.b64decode(key + "=", validate=True)) == 32
    except ValueError:
        valid = False
    if not valid:
        raise ValueError(f"copy the 43-character EncodingAESKey from the WeCom console; this has {len(key)} characters")
    return value


AesKey = Annotated[SecretStr, AfterValidator(_aes_key)]


class Envelope:
    def __init__(self, token: str, encoding_aes_key: str, receiver: str) -> None:
        key = base64.b64decode(encoding_aes_key.rstrip("=") + "=")
        self._cipher = Cipher(algorithms.AES(key), modes.CBC(key[:16]))
        self._token = token
        self._receiver = receiver.encode()

    def signature(self, timestamp: str, nonce: str, encrypted: str) -> str:
        signed = "".join(sorted((self._token, timestamp, nonce, encrypted)))
        return hashlib.sha1(signed.encode(errors="replace")).hexdigest()

    def open(self, query: Mapping[str, str], encrypted: str) -> bytes:
        """Check the signature, decrypt, and check whom it was meant for."""
        expected = self.signature(query.get("timestamp", ""), query.get("nonce", ""), encrypted)
        if not hmac.compare_digest(expected.encode(), query.get("msg_signature", "").encode(errors="replace")):
            raise Forbidden("the signature does not match; compare `token` with the WeCom console")
        try:
            frame = self.decrypt(base64.b64decode(encrypted))
        except ValueError:
            raise Malformed(_CANNOT_DECRYPT) from None
        end = _MESSAGE_AT + int.from_bytes(frame[_LENGTH_AT:_MESSAGE_AT])
        if end > len(frame):
            raise Malformed(_CANNOT_DECRYPT)
        if frame[end:] != self._receiver:
            raise Forbidden("the message is for another company; check `corp_id`")
        return frame[_MESSAGE_AT:end]

    def open_echo(self, query: Mapping[str, str]) -> bytes:
        """The answer to the GET with which WeCom tries a callback URL."""
        return self.open(query, query.get("echostr", ""))

    def open_xml(self, query: Mapping[str, str], body: bytes) -> dict[str, str]:
        if not (encrypted := xml_fields(body).get("Encrypt")):
            raise Malformed("the body has no <Encrypt>")
        return xml_fields(self.open(query, encrypted))

    def seal(self, message: bytes) -> str:
        frame = os.urandom(16) + len(message).to_bytes(4) + message + self._receiver
        padding = _PAD_TO - len(frame) % _PAD_TO
        encryptor = self._cipher.encryptor()
        return base64.b64encode(encryptor.update(frame + bytes([padding]) * padding) + encryptor.finalize()).decode()

    def decrypt(self, ciphertext: bytes) -> bytes:
        decryptor = self._cipher.decryptor()
        padded = decryptor.update(ciphertext) + decryptor.finalize()
        if not padded or not 1 <= padded[-1] <= _PAD_TO:
            raise ValueError("bad padding")
        return padded[: -padded[-1]]


def xml_fields(document: bytes) -> dict[str, str]:
    """The children of a callback's root element."""
    if not _XML_START.match(document):
        raise Malformed("expected an <xml> document")
    try:
        root = ElementTree.fromstring(document, ElementTree.XMLParser(encoding="utf-8"))
    except ElementTree.ParseError as error:
        raise Malformed(f"the body is not well-formed XML: {error}") from None
    return {child.tag: child.text or "" for child in root}
