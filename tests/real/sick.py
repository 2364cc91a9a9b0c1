"""Workloads with a fault. Each is named after its group, and labels.json gives its onset."""

from dataclasses import replace

from real.service import Feed, Service

# kafkajs commits once a fetch, which holds at most 1 MiB of a partition. With records of a few
# bytes, a backlog of an hour would be a single fetch.
RECORD_BYTES = 2000


def commit_every_partition(s: Service, thin: Feed) -> None:
    """Gives a group on a thin topic the commits that it would have after a day's work."""
    s.at(3)
    for partition in thin.partitions:
        s.kafka.produce(thin.topic, 1, partition)


def shipment_booker(s: Service) -> None:
    s.send_at_onset(s.feed("shipments", 6, 2), "poison")
    s.deploy(3, "retry-forever")
    for _ in s.every(8, first=10):
        s.roll()


def video_transcoder(s: Service) -> None:
    videos = s.feed("videos", 2, 0.2)
    s.deploy(1)
    s.at(s.onset)
    s.set_mode(600_000)
    videos.send()


def profile_sync(s: Service) -> None:
    s.feed("profiles", 3, 1)
    s.feed("avatars", 3, 1)
    s.deploy(1)
    s.topics = "avatars"
    s.scale(2)
    s.at(s.onset)
    s.scale(1)


def email_sender(s: Service) -> None:
    s.feed("emails", 3, 1)
    s.feed("emails-dlt", 3, 0)
    s.deploy(2, "dead-letter")
    s.at(s.onset)
    s.set_mode("fail")


def order_enricher(s: Service) -> None:
    orders = s.feed("raw-orders", 4, 3)
    s.deploy(2, mode=250)
    s.at(s.onset)
    orders.rate = 14


def tax_calculator(s: Service) -> None:
    s.send_at_onset(s.feed("sales", 6, 1), "poison")
    s.deploy(3, "stop")


def loyalty_scorer(s: Service) -> None:
    s.feed("purchases", 4, 8)
    s.deploy(2, mode=20)
    s.at(s.onset)
    s.mode = 500
    s.roll()
    s.at(s.until)
    s.mode = 20
    s.roll()


def click_enricher(s: Service) -> None:
    s.send_at_onset(s.feed("raw-clicks", 4, 2), "poison")
    s.deploy(2)
    for _ in s.every(2, first=s.onset + 2):
        s.scale(0)
        s.scale(2)


def route_planner(s: Service) -> None:
    s.feed("trips", 6, 2)
    s.deploy(3)
    s.at(s.onset)
    s.pods[0].set_mode("hang")


def sensor_smoother(s: Service) -> None:
    s.feed("readings", 3, 4)
    s.deploy(1)
    s.at(s.onset)
    s.set_mode(500)


def inventory_view(s: Service) -> None:
    s.feed("inventory", 4, 1)
    s.deploy(2)
    s.at(s.onset)
    s.scale(0)
    s.at(s.until)
    s.scale(2)


def dispute_router(s: Service) -> None:
    disputes = s.feed("disputes", 6, 1 / 120)
    s.deploy(1)
    commit_every_partition(s, disputes)
    s.at(s.onset)
    s.set_mode("hang")
    disputes.send()


def ad_biller(s: Service) -> None:
    s.feed("impressions", 8, 8)
    s.deploy(4, mode=250)
    s.at(s.onset)
    for _ in range(3):
        s.pods.pop().kill()


def stock_reserver(s: Service) -> None:
    s.send_at_onset(s.feed("reservations", 10, 3), "poison")
    s.deploy(2)
    sizes = (3, 5, 4, 2)
    for turn in s.every(3, first=7):
        s.scale(sizes[turn % len(sizes)])


def sms_gateway(s: Service) -> None:
    s.feed("texts", 9, 2)
    s.deploy(3)
    s.at(s.onset)
    s.pods[0].set_mode("hang")


def feed_ranker(s: Service) -> None:
    posts = s.feed("posts", 3, 4)
    s.deploy(1)
    s.at(s.onset)
    s.set_mode(500)
    s.wait(8)
    posts.send(1, "poison")


def ledger_applier(s: Service) -> None:
    s.send_at_onset(s.feed("ledger", 1, 1), "poison")
    s.deploy(1, "rewind", mode=300)


def parcel_tracker(s: Service) -> None:
    parcels = s.feed("parcels", 8, 1 / 60)
    s.deploy(2)
    commit_every_partition(s, parcels)
    s.at(s.onset)
    s.set_mode("hang")
    parcels.send()
    s.at(s.until)
    while s.pods:
        s.pods.pop().kill()
    s.deploy(2)


def chat_archiver(s: Service) -> None:
    s.send_at_onset(s.feed("chats", 6, 2), "poison")
    s.deploy(3)


def image_tagger(s: Service) -> None:
    images = s.feed("images", 4, 2, RECORD_BYTES)
    s.deploy(4, mode=250)
    s.at(s.onset)
    s.feeds.append(replace(images, partitions=[2], rate=6))


def cart_reminder(s: Service) -> None:
    s.feed("carts", 3, 1)
    s.deploy(1)
    s.at(s.onset)
    s.set_mode("hang")


def crm_exporter(s: Service) -> None:
    s.feed("contacts", 6, 2)
    s.deploy(3)
    for _ in s.every(3, first=s.onset):
        s.pods.pop().kill()
        s.wait(1 / 6)
        s.scale(3)
