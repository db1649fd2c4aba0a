"""The platform's store."""

from aia_shared.store.mongo.store import MongoStore

__all__ = ["MongoStore"]
