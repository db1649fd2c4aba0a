from aia_shared.store.base import EVERYTHING, FORMAT, Selection, Store, Ticket
from aia_shared.store.case import Case, Notes

__all__ = ["EVERYTHING", "FORMAT", "Case", "Notes", "Selection", "Store", "Ticket"]
