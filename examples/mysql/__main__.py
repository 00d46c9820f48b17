"""The operator: python -m examples.mysql --help"""

import os

from platformkit import Manager
from platformkit.serving import MutatingWebhook, Server, ValidatingWebhook

from .api import MySQLCluster, conversion
from .controller import RULES, controller
from .webhooks import pin_version, protect_data

host = os.getenv("WEBHOOK_HOST")  # set it when running outside the cluster
server = Server(
    "mysql-operator",
    MutatingWebhook(MySQLCluster, pin_version),
    ValidatingWebhook(MySQLCluster, protect_data),
    conversion,
    namespace="mysql-system",
    host=host,
    port=0 if host else 9443,
)
manager = Manager(controller, name="mysql-operator", services=[server], rules=RULES)

if __name__ == "__main__":
    manager.main()
