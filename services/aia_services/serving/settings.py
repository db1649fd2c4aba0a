"""The settings of a service process. Each is the environment variable AIA_ and its name."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from aia_shared.errors import InputError

_Level = Annotated[
    Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(lambda text: str(text).upper())
]


class PlatformSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIA_", env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", description="Address for health checks and metrics.")
    port: int = Field(8000, ge=1, le=65535, description="Port for health checks and metrics.")
    log_level: _Level = Field("INFO", description="DEBUG, INFO, WARNING or ERROR.")

    mongo_url: SecretStr = Field(
        SecretStr("mongodb://127.0.0.1:27017"),
        description="MongoDB connection string, with any login and TLS options.",
    )
    mongo_database: str = Field(
        "aia", pattern=r"^[A-Za-z0-9_-]{1,63}$", description="The database that holds everything."
    )

    kafka_bootstrap_servers: str = Field(
        "127.0.0.1:9092",
        pattern=r"^[^\s,/]+:\d{1,5}(\s*,\s*[^\s,/]+:\d{1,5})*$",
        description="Brokers as HOST:PORT, separated by commas.",
    )
    topic_prefix: str = Field(
        "aia",
        pattern=r"^[A-Za-z0-9._-]{1,200}$",
        description="Starts the name of every topic and consumer group.",
    )
    kafka_tls: bool = Field(False, description="Use TLS, and check the brokers' certificates.")
    kafka_ca_file: FilePath | None = Field(
        None, description="PEM file of authorities to trust instead of the system's."
    )
    kafka_cert_file: FilePath | None = Field(None, description="PEM client certificate.")
    kafka_key_file: FilePath | None = Field(None, description="PEM key of that certificate.")
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = Field(
        None, description="PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."
    )
    kafka_username: str | None = Field(None, description="SASL user.")
    kafka_password: SecretStr | None = Field(None, description="SASL password.")
    kafka_partitions: int = Field(
        12, ge=1, description="Partitions of a new topic, and so the most replicas with work."
    )
    kafka_replication_factor: int | None = Field(
        None, ge=1, description="Copies of a new topic. Unset, the broker's default."
    )
    kafka_retention_hours: float = Field(
        168, ge=1, description="How long a new topic keeps events."
    )
    kafka_traffic_retention_hours: float = Field(
        24, ge=1, description="The same for the traffic topic, which holds conversations."
    )
    kafka_session_seconds: float = Field(
        10, ge=1, le=30, description="Silence after which a replica's partitions go to others."
    )
    kafka_publish_seconds: float = Field(
        30, gt=0, description="How long a publish may take before the service reconnects."
    )

    in_flight: int = Field(
        2000, ge=2, description="Messages that a process holds at once. One audit gets up to half."
    )
    window_factor: int = Field(
        4,
        ge=1,
        description="An audit's items on the bus, as a multiple of its concurrency, "
        "for each replica of collector, content-gate and behavior-judge.",
    )
    lease_seconds: float = Field(
        300, gt=0, description="Time after which an unfinished item is issued again."
    )
    drain_seconds: float = Field(
        25, ge=0, description="How long calls under way may take to finish after SIGTERM."
    )

    @model_validator(mode="after")
    def _security_is_whole(self) -> Self:
        login = (self.kafka_sasl_mechanism, self.kafka_username, self.kafka_password)
        if any(login) and not all(login):
            raise ValueError(
                "Set all of AIA_KAFKA_SASL_MECHANISM, AIA_KAFKA_USERNAME and AIA_KAFKA_PASSWORD, "
                "or none."
            )
        if (self.kafka_ca_file or self.kafka_cert_file) and not self.kafka_tls:
            raise ValueError("A certificate file for Kafka needs AIA_KAFKA_TLS=true.")
        if self.kafka_key_file and not self.kafka_cert_file:
            raise ValueError("AIA_KAFKA_KEY_FILE needs AIA_KAFKA_CERT_FILE.")
        return self


def read_settings(**overrides: Any) -> PlatformSettings:
    """An error names the variable and never its value, which may be a password."""
    try:
        return PlatformSettings(**overrides)
    except ValidationError as error:
        lines = []
        for problem in error.errors(include_input=False):
            message = problem["msg"].removeprefix("Value error, ")
            if problem["loc"]:
                name = str(problem["loc"][0])
                meaning = PlatformSettings.model_fields[name].description
                message = f"AIA_{name.upper()}: {message}. ({meaning})"
            lines.append(message)
        raise InputError("\n".join(lines)) from None
