from aia_shared.bus.base import Bus, BusError, Delivery, Message

__all__ = ["Bus", "BusError", "Delivery", "Message"]
