from tests.support.servers import kafka_address, mongo_url  # noqa: F401
