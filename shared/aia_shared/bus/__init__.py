from aia_shared.bus.base import Bus, Delivery, Message

__all__ = ["Bus", "Delivery", "Message"]
