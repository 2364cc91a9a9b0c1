#include "collectors/collector.h"

#include "collectors/age_search.h"
#include "collectors/groups.h"
#include "collectors/logged_members.h"
#include "collectors/look_back/past_collector.h"
#include "collectors/share/share_groups.h"
#include "model/phrase.h"

namespace lagwatch {

using namespace std::chrono_literals;

class Collector::Impl {
 public:
  explicit Impl(CollectorOptions options) : context_{.options = std::move(options)} {
    context_.poll_period = context_.options.interval;
  }

  Snapshot Collect(const Wanted& wanted) {
    const Duration interval = context_.options.interval;
    context_.began = context_.now();
    const Time deadline = context_.began + std::max<Duration>(Scaled(interval, 0.95), 4s);
    const TailState tail = Connect() ? Poll(wanted, deadline) : TailState::kOff;
    // Polls that overrun skip ticks. One that only waited for a silent cluster says nothing.
    const Duration took = context_.now() - context_.began;
    const bool answered = brokers_.read_at() >= context_.began;
    context_.poll_period = answered ? interval * (1 + (took / interval)) : interval;
    Snapshot snapshot = Fill();
    snapshot.tail = tail;
    past_.Fill(wanted, credentials_, snapshot);
    if (snapshot.look_back.state != LookBackState::kReading) share_groups_.ForgetPasts();
    // They are for the next snapshot, so that they are older than its commits.
    if (brokers_.known_to_client() && calls_.connected()) topics_.AskLogStarts(wanted, false);
    if (sweep_due_ <= context_.began) {
      sweep_due_ = context_.Due(kSweepPeriod);
      context_.names.Sweep();
    }
    return snapshot;
  }

  void LookUp(const Wanted& wanted, std::chrono::steady_clock::time_point until) {
    if (!calls_.connected()) return;
    const Time deadline =
        context_.now() + std::chrono::floor<Duration>(until - std::chrono::steady_clock::now());
    ages_.Want(brokers_.known_to_client() ? std::span(wanted.ages) : std::span<const AgeQuery>());
    ages_.Probe();
    calls_.WaitWhile(
        [&] {
          ages_.Probe();
          return calls_.busy();
        },
        deadline);
  }

  void Reconfigure(CollectorOptions options) {
    options.clock = context_.options.clock;
    options.log = context_.options.log;
    if (options.interval != context_.options.interval) calls_.ForgetMeasurements();
    context_.options = std::move(options);
    ResetTails();
    past_.Open(groups_.DropUnwatched());
  }

  void Interrupt() { interrupted_ = true; }
  const Problems& problems() const { return context_.problems; }
  TailCounts tail_counts() const { return tail_counts_ + share_groups_.counts(); }
  const LookBackCounts& look_back_counts() const { return past_.counts(); }

 private:
  // Makes a new client if there is none, if its credentials have changed on disk, if it needs
  // another group id, or if it is stranded.
  bool Connect() {
    try {
      const Credentials credentials = LoadCredentials(context_.options.connection);
      // Without a group id, librdkafka crashes when a coordinator has moved. With one, it asks for
      // that group's coordinator: without end if that is denied, and a new cluster then creates its
      // offsets topic. So it borrows the name of a group that it may describe. It never joins.
      const std::string group_id = groups_.AllowedName(group_id_);
      if (!calls_.connected() || credentials != credentials_ || group_id != group_id_ ||
          calls_.client().IsStranded()) {
        if (credentials != credentials_ && credentials.prepare) (*credentials.prepare)();
        Properties overrides;
        if (!group_id.empty()) overrides["group.id"] = group_id;
        calls_.Connect(std::make_unique<Client>(credentials, overrides, context_.options.log));
        if (credentials != credentials_) ResetTails();
        credentials_ = credentials;
        group_id_ = group_id;
        brokers_.NoteNewClient();
      }
    } catch (const std::runtime_error& error) {
      // Half-way through a rotation a key may not fit its certificate. The old client still works.
      context_.problems.Note(
          {.reason = "config",
           .feature = "credentials",
           .message = Say("Cannot connect with these settings: {}.", Printable(error.what())),
           .blinding = !calls_.connected()});
    }
    return calls_.connected();
  }

  // A new client knows no broker until it has had metadata. Returns whether it has.
  bool Bootstrap(Time deadline) {
    if (brokers_.known_to_client()) return true;
    brokers_.Ask();
    // A connection that has failed is not waited for as one that is slow.
    const Time soon = context_.now() + calls_.patience();
    const auto failed = [&] {
      return context_.now() > soon && !calls_.client().complaint().message.empty();
    };
    calls_.WaitWhile([&] { return !calls_.Running(Fact::kMetadata).empty() && !failed(); },
                     deadline);
    return brokers_.known_to_client();
  }

  // Each step has its share of the time, and then the next goes ahead with what there is.
  TailState Poll(const Wanted& wanted, Time deadline) {
    const auto share = [&](double part) {
      const Time now = context_.now();
      return now + std::max<Duration>(Scaled(deadline - now, part), 300ms);
    };
    calls_.WaitWhile([] { return false; }, deadline);

    if (!Bootstrap(deadline)) return DrainTail();
    brokers_.Ask();
    groups_.AskLists();
    calls_.Wait({Fact::kMetadata, Fact::kGroupList}, share(0.4));
    brokers_.Ask();
    const TailState tail = DrainTail();
    // For a broker that is new, or a group that the tail says has changed.
    groups_.AskLists();
    calls_.Wait({Fact::kMetadata, Fact::kGroupList}, share(0.1));
    groups_.Settle(wanted.missing_groups);
    if (groups_.complete()) calls_.client().Forgive();
    if (groups_.AllowedName(group_id_) != group_id_ && (!Connect() || !Bootstrap(deadline))) {
      return tail;
    }

    ChooseTopics();
    topics_.AskLogStarts(wanted, true);
    if (!group_id_.empty()) groups_.AskCommits();
    groups_.AskMembers();
    calls_.Wait({Fact::kLogStarts, Fact::kCommits, Fact::kMembers}, share(0.55));
    if (!group_id_.empty() && groups_.found_others()) {
      groups_.AskFoundCommits();
      calls_.Wait({Fact::kCommits}, share(0.3));
    }
    groups_.AcceptCommits();
    ChooseTopics();
    topics_.AskDescriptions();
    if (context_.options.scoped()) calls_.Wait({Fact::kTopics}, share(0.3));
    topics_.AskEnds();
    calls_.Wait({Fact::kEnds}, share(1));
    topics_.AskStableOffsets();
    topics_.AskConfigs();
    groups_.AskSettings();
    calls_.Wait({Fact::kTopics, Fact::kStableOffsets, Fact::kConfigs}, share(0.5));
    return tail;
  }

  void ChooseTopics() {
    const auto [read, whole] = groups_.TopicsRead();
    topics_.Choose(read, whole);
  }

  TailState DrainTail() {
    const CollectorOptions& options = context_.options;
    const bool wanted = options.offsets_topic != OffsetsTopicMode::kNever;
    TailBatch batch = {.state = wanted ? TailState::kStarting : TailState::kOff};
    if (wanted && !topics_.OffsetsTopic().empty()) {
      if (!tail_) {
        tail_.emplace(TailOptions{.credentials = credentials_,
                                  .clock = options.clock,
                                  .watches = options.groups.matches,
                                  .interval = options.interval});
      }
      batch = tail_->Drain(topics_.RequestToTail(kOffsetsTopic, groups_.PartitionsToTail()));
      tail_counts_ = batch.counts;
    } else if (wanted && groups_.exist_since() &&
               topics_.HidesOffsetsTopic(*groups_.exist_since())) {
      batch.state = TailState::kDenied;
    }
    groups_.ApplyTail(batch);
    NoteTail(batch);
    const std::vector<KnownGroup*> unlisted = groups_.Unlisted();
    logged_members_.Follow(unlisted, batch, credentials_);
    share_groups_.Follow(unlisted, credentials_);
    return batch.state;
  }

  void NoteTail(const TailBatch& batch) {
    if (batch.state <= TailState::kUp && batch.error.empty()) return;
    std::string what = "The tail of __consumer_offsets is not keeping up.";
    if (!batch.error.empty()) what = Say("The tail of __consumer_offsets fails: {}.", batch.error);
    if (batch.state == TailState::kDenied) {
      what =
          "lagwatch lacks Read on __consumer_offsets, so it does not know the rhythms and "
          "rebalances from before it started.";
      // A provider that hides the topic has no right to grant.
      if (topics_.OffsetsTopic().empty()) {
        what =
            "This cluster does not show __consumer_offsets to lagwatch, so it does not know the "
            "rhythms and rebalances from before it started.";
      }
    }
    context_.problems.Note(
        {.reason = std::string(
             ToString(batch.state == TailState::kUp ? TailState::kFailing : batch.state)),
         .feature = "offsets_topic",
         .message = Say("{} Polling carries on, but misses the shortest rebalances.", what),
         .blinding = context_.options.offsets_topic == OffsetsTopicMode::kRequired});
  }

  Snapshot Fill() {
    Snapshot snapshot = {.at = context_.now(), .ages = ages_.TakeAnswers()};
    brokers_.Fill(snapshot);
    const bool seen = brokers_.IsFresh();
    const std::int64_t unread = topics_.Fill(snapshot, seen ? brokers_.read_at() : std::nullopt);
    const std::vector<std::string> unanswered = groups_.Fill(snapshot);
    const auto note = [&](const char* feature, const std::string& what) {
      if (!seen || brokers_.AnySilent()) return;
      context_.problems.Note({.reason = "failing",
                              .feature = feature,
                              .message = Say("Brokers answer, but not about {}.", what),
                              .blinding = true});
    };
    if (unread > 0) note("offsets", CountOf(unread, "partition"));
    if (!unanswered.empty()) {
      note("groups", Say("{}: {}", CountOf(std::ssize(unanswered), "group"), ListOf(unanswered)));
    }
    snapshot.blind_spots = context_.problems.Review(context_.options.log);
    return snapshot;
  }

  // What was known of one cluster is false of the next.
  void ForgetCluster() {
    topics_.Clear();
    groups_.Clear();
    past_.Reset();
    logged_members_.Reset();
    ResetTails();
  }

  void ResetTails() {
    tail_.reset();
    share_groups_.Reset();
  }

  // What only their own logs tell of the past of streams and share groups.
  LoggedPasts LoggedPastsNow() {
    LoggedPasts pasts;
    for (const KnownGroup* known : groups_.Unlisted()) {
      pasts[known->group().name] = {.sources = known->unlisted()->log.sources(),
                                    .progress = share_groups_.PastOf(*known)};
    }
    return pasts;
  }

  std::atomic<bool> interrupted_ = false;
  Context context_;
  Calls calls_{context_, interrupted_};
  Topics topics_{context_, calls_};
  Brokers brokers_{context_, calls_, topics_, [this] { ForgetCluster(); }};
  Groups groups_{context_, calls_, brokers_, topics_};
  AgeSearch ages_{context_, calls_, topics_};
  LoggedMembers logged_members_{context_, topics_};
  ShareGroups share_groups_{context_, topics_};
  PastCollector past_{context_, [this] { return LoggedPastsNow(); }};
  std::optional<OffsetsTail> tail_;
  TailCounts tail_counts_;
  Credentials credentials_;
  std::string group_id_;

  Time sweep_due_;
};

Collector::Collector(CollectorOptions options)
    : impl_(std::make_unique<Impl>(std::move(options))) {}
Collector::~Collector() = default;

Snapshot Collector::Collect(const Wanted& wanted) { return impl_->Collect(wanted); }
void Collector::LookUp(const Wanted& wanted, std::chrono::steady_clock::time_point until) {
  impl_->LookUp(wanted, until);
}
void Collector::Reconfigure(CollectorOptions options) { impl_->Reconfigure(std::move(options)); }
void Collector::Interrupt() { impl_->Interrupt(); }
TailCounts Collector::tail_counts() const { return impl_->tail_counts(); }
LookBackCounts Collector::look_back_counts() const { return impl_->look_back_counts(); }

std::vector<CollectorErrorCount> Collector::error_counts() const {
  std::vector<CollectorErrorCount> counts;
  for (const auto& [key, count] : impl_->problems().counts()) {
    counts.push_back({.collector = key.first, .reason = key.second, .count = count});
  }
  return counts;
}

}  // namespace lagwatch
