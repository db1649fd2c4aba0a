"""How to reach a Kafka cluster."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from faststream.security import BaseSecurity, SASLPlaintext, SASLScram256, SASLScram512

from aia_shared.errors import InputError

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


@dataclass(frozen=True)
class KafkaOptions:
    servers: str
    prefix: str = "aia"
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    mechanism: Mechanism | None = None
    username: str = ""
    password: str = field(default="", repr=False)
    session_seconds: float = 10
    publish_seconds: float = 30

    def security(self) -> BaseSecurity | None:
        context = self._tls_context() if self.tls else None
        login = (self.username, self.password, context, self.tls)
        match self.mechanism:
            case "PLAIN":
                return SASLPlaintext(*login)
            case "SCRAM-SHA-256":
                return SASLScram256(*login)
            case "SCRAM-SHA-512":
                return SASLScram512(*login)
        return BaseSecurity(context) if context else None

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.cert_file:
                context.load_cert_chain(self.cert_file, self.key_file)
        except OSError as error:
            files = ", ".join(str(f) for f in (self.ca_file, self.cert_file, self.key_file) if f)
            raise InputError(f"Cannot load Kafka's TLS files ({files}): {error}") from None
        return context
