#include "collectors/collector.h"

#include "collectors/age_search.h"
#include "collectors/cluster.h"
#include "collectors/snapshot_builder.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// What a missing right turns off, by collector.
const std::map<std::string_view, std::string_view> kRights = {
    {"topic_config",
     "DescribeConfigs on topics, so KafkaUnderMinIsr and time-based retention are off there"},
    {"broker_config", "DescribeConfigs on the cluster, so KafkaOffsetsExpiring is off"},
    {"commits", "Describe on some groups, so they are not watched"},
    {"members", "Describe on some groups or on their topics, so their members are not known"},
};

}  // namespace

class Collector::Impl {
 public:
  explicit Impl(CollectorOptions options) : cluster_{.options = std::move(options)} {}

  Snapshot Collect(const Wanted& wanted) {
    const SteadyTime began = std::chrono::steady_clock::now();
    const Duration interval = cluster_.options.interval;
    const Duration budget = std::max<Duration>(interval, 4s);
    const Time previous = std::exchange(cluster_.round, cluster_.options.clock());
    // After a pause, the previous cycle's end offsets no longer show that the tail is caught up.
    recent_ = std::max(previous, cluster_.round - (3 * interval) - (2 * took_));
    cluster_.groups_complete = false;
    TailBatch tail = {.state = tail_ ? TailState::kFailing : TailState::kOff};
    if (Survey(wanted, began + budget)) {
      tail = DrainTail();
      AskGroupDetails(cluster_, *calls_);
      calls_->Wait(began + Scaled(budget, 0.8), Errand::kGroups);
      AcceptCommits(cluster_);
      ChooseTopics(cluster_);
      // However late it is, end offsets get their turn.
      const SteadyTime deadline =
          std::max(began + budget, std::chrono::steady_clock::now() + (budget / 3));
      for (const auto ask : {AskTopicIds, AskEnds, AskStableOffsets, AskConfigs}) {
        ask(cluster_, *calls_);
        calls_->Wait(deadline);
      }
      TidyUp();
    }
    took_ = std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - began);
    // Facts outlast three cycles, however long those take while the cluster answers.
    Snapshot snapshot = BuildSnapshot(
        cluster_, cluster_.metadata_at >= cluster_.round ? std::max(interval, took_) : interval);
    snapshot.tail = tail.state;
    snapshot.ages = std::exchange(ages_, {});
    return snapshot;
  }

  void LookUp(const Wanted& wanted, SteadyTime until) {
    if (calls_ && cluster_.metadata_at >= cluster_.round) {
      ages_ = SearchAges(cluster_, *calls_, wanted.ages, until);
    }
  }

  void Reconfigure(CollectorOptions options) {
    options.clock = cluster_.options.clock;
    options.log = cluster_.options.log;
    if (options.interval != cluster_.options.interval) calls_.reset();
    cluster_.options = std::move(options);
    tail_.reset();
    std::erase_if(cluster_.groups,
                  [&](const auto& entry) { return !cluster_.options.groups.Passes(entry.first); });
  }

  void Interrupt() { interrupted_ = true; }
  const Problems& problems() const { return cluster_.problems; }
  const TailCounts& tail_counts() const { return tail_counts_; }

 private:
  // Makes a new client if there is none, or if its credentials have changed on disk.
  bool Connect() {
    try {
      const Credentials credentials = LoadCredentials(cluster_.options.connection);
      if (!calls_ || credentials != credentials_ || has_group_id_ != cluster_.any_group) {
        // Without a group id, librdkafka crashes when a coordinator has moved. With one, it asks
        // for that group's coordinator, which makes a new cluster create its offsets topic. So
        // it gets one only once there are groups. It never joins.
        Properties overrides;
        if (cluster_.any_group) overrides["group.id"] = "lagwatch-never-joins";
        auto client = std::make_unique<Client>(credentials, overrides, cluster_.options.log);
        calls_.emplace(std::move(client), cluster_.options.interval, cluster_.options.clock,
                       std::bind_front(&Impl::OnError, this), interrupted_);
        if (credentials != credentials_) tail_.reset();
        credentials_ = credentials;
        has_group_id_ = cluster_.any_group;
      }
    } catch (const std::runtime_error& error) {
      // Half-way through a rotation a key may not fit its certificate. The old client still works.
      cluster_.problems.Note(
          {.reason = "config",
           .feature = "credentials",
           .message = Say("Cannot connect with these settings: {}.", Printable(error.what())),
           .blinding = !calls_},
          cluster_.Due(2));
    }
    return calls_.has_value();
  }

  // Finds the brokers, topics and groups. False if the cluster does not answer.
  bool Survey(const Wanted& wanted, SteadyTime deadline) {
    for (int pass = 0; pass < 2; ++pass) {
      if (!Connect() || !ReadMetadata(cluster_, *calls_, deadline, interrupted_)) return false;
      if (cluster_.OffsetsTopic() != nullptr) cluster_.any_group = true;
      if (has_group_id_ != cluster_.any_group) continue;
      calls_->Wait(std::chrono::steady_clock::now());
      ChooseTopics(cluster_);
      AskGroupLists(cluster_, *calls_);
      calls_->Wait(deadline);
      if (has_group_id_ != cluster_.any_group) continue;
      AskLogStarts(cluster_, *calls_, wanted);
      calls_->Wait(deadline);
      SettleGroupList(cluster_);
      if (cluster_.groups_complete) calls_->client().Forgive();
      return true;
    }
    return false;
  }

  void OnError(BrokerId /*broker*/, const char* collector, rd_kafka_resp_err_t error) {
    const std::string reason = ReasonOf(error);
    cluster_.problems.Count(collector, reason);
    const auto right = kRights.find(collector);
    if (right == kRights.end() || (reason != "denied" && reason != "unsupported")) return;
    cluster_.problems.Note({.reason = reason,
                            .feature = collector,
                            .message = Say("lagwatch lacks {}.", right->second)},
                           cluster_.Due(2 * kSweepPeriod));
  }

  TailBatch DrainTail() {
    const CollectorOptions& options = cluster_.options;
    const KnownTopic* topic = cluster_.OffsetsTopic();
    TailBatch batch = {.state = TailState::kOff};
    if (options.offsets_topic != OffsetsTopicMode::kNever && topic != nullptr) {
      if (!tail_) {
        tail_.emplace(TailOptions{.credentials = credentials_,
                                  .clock = options.clock,
                                  .watches = options.groups.matches,
                                  .interval = options.interval});
      }
      // These ends are the previous cycle's: whoever has read up to them is at most that far
      // behind.
      std::map<PartitionId, std::optional<Offset>> ends;
      const auto follow = [&](PartitionId partition) {
        const auto index = static_cast<std::size_t>(partition);
        if (index >= topic->offsets.size()) return;
        const std::optional<Reading>& end = topic->offsets[index].end;
        ends[partition] = end && end->at >= recent_ ? std::optional(end->offset) : std::nullopt;
      };
      for (const auto& [name, known] : cluster_.groups) {
        if (known.group.offsets_partition) follow(*known.group.offsets_partition);
      }
      // A group's first rebalances come before it is first listed.
      for (std::size_t i = 0; i < topic->offsets.size() && !options.scoped(); ++i) {
        const auto partition = static_cast<PartitionId>(i);
        if (partition % options.shard.count == options.shard.index) follow(partition);
      }
      batch = tail_->Drain(ends);
      tail_counts_ = batch.counts;
    } else if (options.offsets_topic != OffsetsTopicMode::kNever) {
      const bool hidden = std::exchange(missed_offsets_topic_, cluster_.any_group);
      batch.state = hidden ? TailState::kDenied : TailState::kStarting;
    }

    NoteTail(batch.state);
    const TailState state = batch.state;
    ApplyTail(cluster_, std::move(batch));
    return {.state = state};
  }

  void NoteTail(TailState state) {
    if (state != TailState::kDenied && state != TailState::kBehind && state != TailState::kFailing)
      return;
    cluster_.problems.Note(
        {.reason = std::string(ToString(state)),
         .feature = "offsets_topic",
         .message =
             Say("{} Polling carries on, but misses the shortest rebalances.",
                 state == TailState::kDenied ? "lagwatch lacks Read on __consumer_offsets."
                                             : "The tail of __consumer_offsets is not keeping up."),
         .blinding = cluster_.options.offsets_topic == OffsetsTopicMode::kRequired},
        cluster_.Due(2));
  }

  void TidyUp() {
    if (tidy_due_ > cluster_.round || !cluster_.groups_complete) return;
    tidy_due_ = cluster_.Due(kSweepPeriod);
    cluster_.names.Sweep();
    if (!cluster_.options.scoped()) CountOtherGroups(cluster_, *calls_);
  }

  std::atomic<bool> interrupted_ = false;
  Cluster cluster_;
  Credentials credentials_;
  bool has_group_id_ = false;
  std::optional<Calls> calls_;
  std::optional<OffsetsTail> tail_;
  TailCounts tail_counts_;
  std::vector<RecordAge> ages_;
  Duration took_{};
  Time recent_;
  bool missed_offsets_topic_ = false;  // There were groups, and it was not to be seen.
  Time tidy_due_;
};

Collector::Collector(CollectorOptions options)
    : impl_(std::make_unique<Impl>(std::move(options))) {}
Collector::~Collector() = default;

Snapshot Collector::Collect(const Wanted& wanted) { return impl_->Collect(wanted); }
void Collector::LookUp(const Wanted& wanted, SteadyTime until) { impl_->LookUp(wanted, until); }
void Collector::Reconfigure(CollectorOptions options) { impl_->Reconfigure(std::move(options)); }
void Collector::Interrupt() { impl_->Interrupt(); }
TailCounts Collector::tail_counts() const { return impl_->tail_counts(); }

std::vector<CollectorErrorCount> Collector::error_counts() const {
  std::vector<CollectorErrorCount> counts;
  for (const auto& [key, count] : impl_->problems().counts()) {
    counts.push_back({.collector = key.first, .reason = key.second, .count = count});
  }
  return counts;
}

}  // namespace lagwatch
