"""WeCom's side of the callback envelope."""

import base64
import hashlib
import os
from xml.sax.saxutils import escape

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

CORP_ID = "ww0000example"
TOKEN = "callbackToken1"
AES_KEY = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG"


def seal(plain, receiver=CORP_ID, token=TOKEN):
    """The ciphertext, and the query that signs it."""
    key = base64.b64decode(AES_KEY + "=")
    frame = os.urandom(16) + len(plain).to_bytes(4) + plain + receiver.encode()
    padding = 32 - len(frame) % 32
    encryptor = Cipher(algorithms.AES(key), modes.CBC(key[:16])).encryptor()
    encrypted = base64.b64encode(encryptor.update(frame + bytes([padding]) * padding) + encryptor.finalize()).decode()
    query = {"timestamp": "1790000000", "nonce": os.urandom(4).hex()}
    signature = hashlib.sha1("".join(sorted([token, encrypted, *query.values()])).encode()).hexdigest()
    return encrypted, {**query, "msg_signature": signature}


def xml(**fields):
    return (
        "<xml>" + "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items()) + "</xml>"
    ).encode()
