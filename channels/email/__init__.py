"""Email: IMAP or a raw-MIME webhook in, SMTP out."""

from channels.email.channel import Email
from channels.email.reading import Mail, read_mail

__all__ = ["Email", "Mail", "read_mail"]
