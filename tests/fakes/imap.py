"""The quirks that Dovecot lacks: NetEase's ID command, no UIDNEXT and no IDLE; and XOAUTH2 with tokens that die."""

import asyncio
import re
from contextlib import closing, suppress

from tests.fakes.mail import PASSWORD

# NetEase refuses a space just inside the parentheses.
_ID = re.compile(r'ID \("name" "[^"]+" "version" "[^"]+"\)')


class FakeImap:
    """`provider` is set by FakeMail."""

    def __init__(self):
        self.mails = []
        self.password = PASSWORD
        self.searches = 0
        self._writers = []

    async def start(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def stop(self):
        self._server.close()
        self.hang_up()

    async def append(self, raw):
        self.mails.append(raw)

    def hang_up(self):
        while self._writers:
            self._writers.pop().close()

    async def _serve(self, reader, writer):
        self._writers.append(writer)
        signed_in = identified = False
        with closing(writer), suppress(ConnectionError):
            writer.write(b"* OK ready\r\n")
            while line := await reader.readline():
                tag, _, command = line.decode().strip().partition(" ")
                verb, status = command.partition(" ")[0], "OK done"
                if verb == "CAPABILITY":
                    writer.write(b"* CAPABILITY IMAP4rev1 ID AUTH=XOAUTH2\r\n")
                elif verb == "LOGIN":
                    signed_in = command.endswith(f'"{self.password}"')
                elif verb == "AUTHENTICATE":
                    writer.write(b"+ \r\n")
                    signed_in = self.provider.accepts(await reader.readline())
                elif verb == "ID":
                    identified = signed_in and bool(_ID.fullmatch(command))
                    writer.write(b'* ID ("name" "Coremail Imap")\r\n')
                elif identified:
                    writer.write(self._answer(command))
                else:
                    status = f"NO {verb} Unsafe Login"
                if verb in ("LOGIN", "AUTHENTICATE") and not signed_in:
                    status = "NO Login error"
                writer.write(f"{tag} {status}\r\n".encode())

    def _answer(self, command):
        count = len(self.mails)
        if command.startswith("EXAMINE"):
            return b"* %d EXISTS\r\n* OK [UIDVALIDITY 1] ok\r\n" % count
        if command.startswith("UID SEARCH"):
            self.searches += 1
            first = int(found[1]) if (found := re.search(r"(\d+):\*", command)) else 1
            return b"* SEARCH%s\r\n" % b"".join(b" %d" % uid for uid in range(min(first, count) or 1, count + 1))
        return b"".join(self._fetched(int(uid), "HEADER" in command) for uid in re.findall(r"\d+", command.split()[2]))

    def _fetched(self, uid, head_only):
        raw = self.mails[uid - 1]
        section, data = (b"HEADER", raw.partition(b"\r\n\r\n")[0]) if head_only else (b"", raw)
        facts = b'UID %d INTERNALDATE "04-Jan-2027 10:00:00 +0800" RFC822.SIZE %d' % (uid, len(raw))
        return b"* %d FETCH (%s BODY[%s] {%d}\r\n%s)\r\n" % (uid, facts, section, len(data), data)
