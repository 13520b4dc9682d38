"""A real Dovecot with one mailbox, on a loopback port."""

import asyncio
import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.fakes.mail import PASSWORD
from tests.fakes.server import free_port

CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%u
mailbox_idle_check_interval = 1s
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = 0
  }}
}}
"""


class Dovecot:
    async def start(self):
        if not (program := shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")):
            pytest.skip("Dovecot is not installed")
        # Not pytest's own folder, which only its owner may enter.
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="dovecot-")), free_port()
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._folder.chmod(0o755)
        (self._folder / "mail").mkdir()
        os.chown(self._folder / "mail", account.pw_uid, account.pw_gid)
        values = {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name, "password": PASSWORD}
        self._file = self._folder / "dovecot.conf"
        self._file.write_text(CONFIG.format(folder=self._folder, port=self.port, **values))
        self._process = subprocess.Popen([program, "-F", "-c", self._file])
        async with asyncio.timeout(20):
            while True:
                with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                    return self
                await asyncio.sleep(0.02)

    async def stop(self):
        self._process.terminate()
        await asyncio.to_thread(self._process.wait, 20)
        shutil.rmtree(self._folder, ignore_errors=True)

    async def append(self, raw):
        await self._use(lambda client: client.append("INBOX", raw))

    async def flags(self):
        def read(client):
            client.select_folder("INBOX", readonly=True)
            return {flag for flags in client.get_flags(client.search()).values() for flag in flags}

        return await self._use(read)

    async def admin(self, *arguments):
        await asyncio.to_thread(subprocess.run, ["doveadm", "-c", self._file, *arguments], check=True)

    async def _use(self, job):
        def run():
            with IMAPClient("127.0.0.1", self.port, ssl=False) as client:
                client.login("support", PASSWORD)
                return job(client)

        return await asyncio.to_thread(run)
