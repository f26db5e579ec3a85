"""A real mail server on loopback, with STARTTLS, TLS and a password if asked."""

import base64
import datetime
import email.policy
import ipaddress
import re
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            self._converse(self.server)

    def _converse(self, server):
        if server.is_silent:
            self.rfile.read()
            return
        if server.tls_throughout:
            self._secure()
        self._say("220 mail.test")
        is_signed_in, recipients = not server.password, []
        while line := self.rfile.readline().decode().strip():
            verb = line.split()[0].upper()
            if verb == "EHLO":
                self._say("250-mail.test", *["250-STARTTLS"] * bool(server.tls), "250 AUTH PLAIN")
            elif verb == "STARTTLS":
                self._say("220 Go on")
                self._secure()
            elif verb == "AUTH":
                given = base64.b64decode(line.split()[-1]).decode().split("\0")
                is_signed_in = given[-1] == server.password
                self._say("235 Welcome" if is_signed_in else "535 Wrong password")
            elif verb == "MAIL":
                recipients = []
                self._say("250 OK" if is_signed_in else "530 Sign in first")
            elif verb == "RCPT":
                recipients.append(re.search("<(.*)>", line)[1])
                self._say(f"{server.refusals.get(recipients[-1], 250)} {recipients[-1]}")
            elif verb == "DATA":
                self._say("354 Go on")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(content, policy=email.policy.default)
                message.recipients = recipients
                message.was_encrypted = isinstance(self.connection, ssl.SSLSocket)
                server.messages.append(message)
                self._say("250 OK")
            else:
                self._say("221 Bye" if verb == "QUIT" else "250 OK")

    def _say(self, *lines):
        self.connection.sendall("".join(f"{line}\r\n" for line in lines).encode())

    def _secure(self):
        self.connection = self.server.tls.wrap_socket(self.connection, server_side=True)
        self.rfile = self.connection.makefile("rb")

    def finish(self):
        super().finish()
        self.connection.close()


class MailServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    is_silent = tls_throughout = False
    tls = password = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.port, self.messages, self.refusals = self.server_address[1], [], {}

    def use_tls(self, folder):
        """Returns the file of its certificate, which signs itself."""
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        name, day = x509.Name.from_rfc4514_string("CN=mail.test"), datetime.timedelta(days=1)
        address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        (folder / "mail.pem").write_bytes(certificate.public_bytes(pem))
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        (folder / "mail.key").write_bytes(private)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "mail.pem", folder / "mail.key")
        return folder / "mail.pem"


@contextmanager
def mail_server():
    with MailServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
