from deploy_checks.watched import watched  # noqa: F401
from tests.conftest import own_environment, server  # noqa: F401
from tests.support.servers import kafka_address, mongo_url  # noqa: F401
