"""Four groups, three of them sick: the demo's, and several tests'."""

from contextlib import ExitStack

from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka

EXPECTED = {
    "shipping": "KafkaLagGrowing",
    "analytics": "KafkaHotPartition",
    "billing": "KafkaConsumerRebalanceLoop",
}
HEALTHY = "emails"


class Tour(ExitStack):
    def __init__(self, kafka: Kafka) -> None:
        super().__init__()
        kafka.create("signups", "parcels", "clicks", "orders", partitions=4)
        self.traffic = self.enter_context(Traffic(kafka.brokers))
        self.traffic.rates |= {
            "signups": [10] * 4,
            "parcels": [20] * 4,
            "clicks": [5, 80, 5, 5],
            "orders": [10] * 4,
        }
        self.members: list[Member] = []

        def join(how: Behaviour, number: int) -> None:
            how.settings["client.id"] = f"{how.group}-{number}"
            self.members.append(self.enter_context(Member(kafka.brokers, how)))

        for number in range(2):
            join(Behaviour(HEALTHY, ["signups"]), number)
            join(Behaviour("shipping", ["parcels"], speed=20), number)
            impatient = {"max.poll.interval.ms": 9000}
            join(Behaviour("billing", ["orders"], impatient, heavy=(3, 80, 11)), number)
        for number in range(4):
            join(Behaviour("analytics", ["clicks"], speed=40), number)

    def heal(self) -> None:
        for member in self.members:
            member.how.speed = 0
            member.how.heavy = None
