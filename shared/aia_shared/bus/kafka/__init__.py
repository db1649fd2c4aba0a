"""The platform's bus."""

from aia_shared.bus.kafka.bus import KafkaBus
from aia_shared.bus.kafka.options import KafkaOptions

__all__ = ["KafkaBus", "KafkaOptions"]
