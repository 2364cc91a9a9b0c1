"""Workloads that must raise nothing. Each is named after its group, which labels.json describes."""

from real.service import Service


def orders_api(s: Service) -> None:
    s.feed("orders", 6, 2)
    s.deploy(3)
    for minute in (20, 24, 29):
        s.at(minute)
        s.roll()


def invoice_mailer(s: Service) -> None:
    invoices = s.feed("invoices", 3, 1)
    s.feed("invoices-retry", 3, 0)
    s.deploy(1, "retry-topic")
    for minute in (16, 36):
        s.at(minute)
        invoices.send(40, "flaky")


def invoice_mailer_retry(_: Service) -> None:
    """Spring runs this group inside invoice-mailer's pod."""


def report_builder(s: Service) -> None:
    reports = s.feed("reports", 3, 0)
    s.deploy(1, mode=200)
    for _ in s.every(12, first=3):
        reports.send(800)


def signup_greeter(s: Service) -> None:
    s.feed("signups", 12, 1 / 180)
    s.deploy(2)
    s.at(30)
    s.roll()


def payment_recorder(s: Service) -> None:
    payments = s.feed("payments", 3, 2)
    s.feed("payments-dlt", 3, 0)
    s.deploy(1, "dead-letter")
    for _ in s.every(4, first=5):
        payments.send(1, "poison")


def catalog_reader(s: Service) -> None:
    s.feed("catalog-v1", 4, 1)
    s.feed("catalog-v2", 4, 1)
    s.deploy(2)
    s.at(22)
    s.topics = "catalog-v2"
    s.roll()


def click_counter(s: Service) -> None:
    s.feed("clicks", 4, 3)
    s.deploy(2, "count")


def fraud_filter(s: Service) -> None:
    s.feed("card-swipes", 6, 2)
    s.deploy(3)
    for minute in (18, 40):
        s.at(minute)
        s.roll()


def stock_counter(s: Service) -> None:
    s.feed("stock-moves", 3, 2)
    s.deploy(1, "count")
    s.at(17)
    s.scale(3)
    s.at(38)
    s.scale(1)


def visit_tracker(s: Service) -> None:
    visits = s.feed("visits", 3, 2)
    s.deploy(1, mode=50)
    s.at(20)
    visits.rate = 0
    s.at(42)
    visits.send(600)
    visits.rate = 2


def metrics_rollup(s: Service) -> None:
    s.feed("samples", 12, 3)
    s.deploy(2)
    sizes = (3, 5, 6, 4, 2, 4, 2)
    for turn in s.every(4, first=8):
        s.scale(sizes[turn % len(sizes)])


def geo_enricher(s: Service) -> None:
    s.feed("positions", 8, 2)
    s.deploy(4)
    for _ in s.every(7, first=10):
        s.pods.pop(0).kill()
        s.wait(1)
        s.scale(4)


def search_indexer(s: Service) -> None:
    documents = s.feed("documents", 4, 1)
    s.deploy(2, mode=150)
    s.at(20)
    documents.rate = 8
    s.at(40)
    documents.rate = 1


def history_loader(s: Service) -> None:
    history = s.feed("history", 3, 1)
    s.at(1)
    history.send(5100)
    s.at(15)
    s.deploy(1, "from-start", mode=165)


def usage_exporter(s: Service) -> None:
    s.feed("usage", 2, 1)
    for _ in s.every(4, first=1):
        s.scale(1)
        s.wait(2 / 3)
        s.scale(0)


def push_sender(s: Service) -> None:
    s.feed("pushes", 6, 2)
    s.deploy(3)
    for _ in s.every(15, first=12):
        s.roll()


def audit_writer(s: Service) -> None:
    s.feed("logins", 2, 1)
    grants = s.feed("grants", 2, 1)
    s.topics = "logins,grants"
    s.deploy(1)
    s.at(25)
    grants.rate = 0


def pdf_renderer(s: Service) -> None:
    s.feed("print-jobs", 2, 1 / 40)
    s.deploy(1, mode=12_000)


def webhook_relay(s: Service) -> None:
    s.feed("webhooks", 4, 1)
    s.deploy(2)
    for minute in (21, 44):
        s.at(minute)
        s.set_mode("fail")
        s.wait(2)
        s.set_mode(5)
