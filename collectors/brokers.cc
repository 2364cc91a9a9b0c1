#include "collectors/brokers.h"

#include <ranges>
#include <set>

#include "model/address.h"
#include "model/phrase.h"

namespace lagwatch {

using namespace std::chrono_literals;

void Brokers::Ask() {
  if (known_to_client_ && read_at_ >= context_.began) return;
  const std::optional<BrokerId> quickest = calls_.Quickest();
  const bool narrow = context_.options.scoped() && known_to_client_;
  if (const std::optional<Name> topic = narrow ? topics_.AnyDescribable() : std::nullopt) {
    if (quickest) AskAbout(*topic, *quickest);
    if (quickest && IsFresh()) return;
    for (const Broker& broker : brokers_) AskAbout(*topic, broker.id);
    // If they have all been replaced, librdkafka has bootstrapped again and knows a new one.
    const BrokerId any = rd_kafka_controllerid(calls_.client().get(), 0);
    if (any >= 0) AskAbout(*topic, any);
    return;
  }
  // librdkafka picks the broker for all topics by itself. So while one lags and another does not,
  // tries are short, and one may go past a try that is stuck.
  const bool uneven = known_to_client_ && calls_.IsUneven();
  const Duration usual = calls_.patience() + (3 * calls_.TimeOf(Fact::kMetadata));
  const std::vector<Time> running = calls_.Running(Fact::kMetadata);
  const bool stuck = uneven && running.size() == 1 && context_.now() - running.front() > usual;
  if (running.empty() || stuck) AskAnyBroker(uneven ? usual : calls_.client().timeout());
}

void Brokers::AskAnyBroker(Duration timeout) {
  const bool scoped = context_.options.scoped();
  calls_.RunBlocking(
      Fact::kMetadata, [this, scoped, timeout, clock = context_.options.clock](rd_kafka_t* handle) {
        const Time asked_at = clock();
        const rd_kafka_metadata_t* reply = nullptr;
        // Asking for the "locally known" topics turns auto-creation on, and would bring a deleted
        // topic back.
        const rd_kafka_resp_err_t error = rd_kafka_metadata(
            handle, /*all_topics=*/1, nullptr, &reply, static_cast<int>(timeout.count()));
        std::shared_ptr<const rd_kafka_metadata_t> metadata;
        if (error == RD_KAFKA_RESP_ERR_NO_ERROR) metadata.reset(reply, rd_kafka_metadata_destroy);
        return [this, scoped, error, metadata, asked_at, answered_at = clock()] {
          if (!metadata) {
            error_ = error;
            return;
          }
          std::vector<Broker> brokers;
          for (const auto& broker : std::span(metadata->brokers, metadata->broker_cnt)) {
            brokers.push_back({.id = broker.id, .host = broker.host, .port = broker.port});
            addresses_[broker.id] = brokers.back();
          }
          // A call that has waited out an outage was sent only when that ended.
          const Time at = std::max(
              asked_at, answered_at - calls_.patience() - (3 * calls_.TimeOf(Fact::kMetadata)));
          if (Take(std::move(brokers), at) && !scoped) topics_.TakeAll(*metadata, at);
        };
      });
}

// Metadata for one topic, which also tells the client which brokers there are. DescribeCluster
// needs no topic, but crashes on a reply that lists no broker.
void Brokers::AskAbout(const Name& topic, BrokerId broker) {
  if (!calls_.IsFree(broker, Fact::kMetadata)) return;
  const auto take = [this](rd_kafka_event_t* reply, Time at) {
    for (const auto* description : DescriptionsOf(reply)) NoteAddresses(description);
    TakeLearned(at);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  calls_.Add(broker, {.fact = Fact::kMetadata,
                      .op = RD_KAFKA_ADMIN_OP_DESCRIBETOPICS,
                      .send = DescribeTopics({topic}),
                      .handle = take,
                      .refused = [this](rd_kafka_resp_err_t error) { error_ = error; },
                      .collector = "metadata"});
}

void Brokers::NoteAddresses(const rd_kafka_TopicDescription_t* description) {
  std::size_t count = 0;
  const auto** partitions = rd_kafka_TopicDescription_partitions(description, &count);
  for (const auto* partition : std::span(partitions, count)) {
    std::size_t nodes = 0;
    const auto** replicas = rd_kafka_TopicPartitionInfo_replicas(partition, &nodes);
    for (const rd_kafka_Node_t* node : std::span(replicas, nodes)) {
      const char* host = rd_kafka_Node_host(node);
      if (host == nullptr) continue;  // It is down.
      const BrokerId id = rd_kafka_Node_id(node);
      addresses_[id] = {.id = id, .host = host, .port = rd_kafka_Node_port(node)};
    }
  }
}

// The client tells only the ids. A newcomer that holds no part of the topic costs a full listing.
void Brokers::TakeLearned(Time at) {
  const std::set<BrokerId> ids = calls_.client().BrokerIds();
  std::erase_if(addresses_, [&](const auto& entry) { return !ids.contains(entry.first); });
  if (addresses_.size() < ids.size() && calls_.Running(Fact::kMetadata).empty()) {
    AskAnyBroker(calls_.client().timeout());
  }
  const auto brokers = std::views::values(addresses_);
  Take({brokers.begin(), brokers.end()}, at);
}

bool Brokers::Take(std::vector<Broker> brokers, Time at) {
  if (brokers.empty()) return false;
  known_to_client_ = true;
  if (at < read_at_) return false;
  if (const std::optional<std::string> id = calls_.client().ClusterId()) {
    const std::string before = std::exchange(cluster_id_, *id);
    if (!before.empty() && before != cluster_id_) other_cluster_();
  }
  std::ranges::sort(brokers, {}, &Broker::id);
  brokers_ = std::move(brokers);
  read_at_ = at;
  error_.reset();
  calls_.KeepBrokers(brokers_);
  return true;
}

bool Brokers::IsFresh() const {
  return calls_.IsFresh(read_at_, calls_.Quickest(), Fact::kMetadata);
}

bool Brokers::AnySilent() const {
  return std::ranges::any_of(brokers_, [&](const Broker& one) { return calls_.IsSilent(one.id); });
}

void Brokers::NoteOutage() {
  Complaint complaint = calls_.client().complaint();
  if (complaint.message.empty()) {
    complaint.message = error_ ? Say("No broker answers ({}).", rd_kafka_err2str(*error_))
                               : "No broker has answered yet.";
  }
  context_.problems.Count("metadata", complaint.reason);
  context_.problems.Note({.reason = complaint.reason,
                          .feature = "metadata",
                          .message = complaint.message,
                          .blinding = true});
}

// Returns by how much more than an interval its readings are apart.
Duration Brokers::NoteSlowness(const Broker& broker) {
  const Duration interval = context_.options.interval;
  const Duration latency = calls_.LatencyOf(broker.id);
  Duration late{};
  for (const Fact fact : {Fact::kMetadata, Fact::kCommits, Fact::kMembers, Fact::kEnds}) {
    late = std::max(late, calls_.LatenessOf(broker.id, fact));
  }
  if (late <= std::max<Duration>(interval, 2s) && latency <= std::max<Duration>(interval / 4, 2s)) {
    slow_since_.erase(broker.id);
    return late;
  }
  // One long pause is not worth a word.
  const Time since = slow_since_.try_emplace(broker.id, context_.began).first->second;
  if (context_.began - since < std::max<Duration>(interval / 2, 2s)) return late;
  context_.problems.Note({.reason = "slow",
                          .feature = "broker",
                          .subject = Say("broker {}", std::to_string(broker.id)),
                          .message = Say("Broker {} is slow to answer all that lagwatch has to "
                                         "ask, so what it tells is up to {} late.",
                                         std::to_string(broker.id), std::max(late, latency)),
                          // By then, alerts come too late to be relied on.
                          .blinding = late > kSweepPeriod * interval});
  return late;
}

void Brokers::Fill(Snapshot& snapshot) {
  snapshot.cluster_id = cluster_id_;
  const bool fresh = IsFresh();
  if (fresh) snapshot.brokers = brokers_;
  if (!fresh && calls_.connected()) NoteOutage();
  Duration late{};
  for (const Broker& broker : brokers_) {
    if (!calls_.IsSilent(broker.id)) {
      if (fresh) late = std::max(late, NoteSlowness(broker));
      continue;
    }
    // In an outage of the whole cluster, only an address that has never worked is worth naming.
    if (!fresh && calls_.HasAnswered(broker.id)) continue;
    context_.problems.Note(
        {.reason = "unreachable",
         .feature = "broker",
         .subject = Say("broker {}", std::to_string(broker.id)),
         .message = Say("Broker {} does not answer at {}, the address that it advertises. If it is "
                        "up, check advertised.listeners and the network in between.",
                        std::to_string(broker.id), Printable(AddressOf(broker.host, broker.port))),
         .blinding = true});
  }
  const Duration interval = context_.options.interval;
  if (late > interval) snapshot.read_every = late + context_.poll_period;
}

}  // namespace lagwatch
