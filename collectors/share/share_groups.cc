#include "collectors/share/share_groups.h"

#include <algorithm>

#include "model/phrase.h"

namespace lagwatch {
namespace {

// Kafka's default, for when neither the group's setting nor the brokers' may be read.
constexpr std::int32_t kUsualDeliveryLimit = 5;
// Kafka makes the topic a moment after the first share group has its first member.
constexpr int kPollsUntilMissing = 3;

// Kafka writes a partition's state before it hands the partition out.
bool HasAllOf(const Group& group, const std::vector<ShareReading>& readings,
              const Sources& sources) {
  std::set<std::pair<std::string_view, PartitionId>> held;
  for (const ShareReading& reading : readings) {
    const auto topic = sources.find(reading.topic_id);
    if (topic != sources.end()) held.emplace(topic->second.front().view(), reading.partition);
  }
  for (const Member& member : group.members) {
    for (const auto& [topic, partitions] : member.assignment) {
      for (const PartitionId id : partitions) {
        if (!held.contains({topic.view(), id})) return false;
      }
    }
  }
  return true;
}

bool IsEmpty(const Deliveries& one) {
  return one.accepted + one.redelivered + one.exhausted + one.rejected == 0 && !one.failing;
}

}  // namespace

std::optional<std::string> ShareGroups::WhatIsMissing(const KnownGroup& known) const {
  if (context_.options.offsets_topic == OffsetsTopicMode::kNever) {
    return "A share group's progress is only in __share_group_state, which is not read while "
           "`offsets_topic` is never.";
  }
  if (batch_.state == TailState::kDenied)
    return "lagwatch lacks Read on __share_group_state, which alone has a share group's progress.";
  const bool waited =
      context_.began - known.unlisted()->found_at >= kPollsUntilMissing * context_.poll_period;
  if (!waited || !topics_.Lacks(kShareStateTopic)) return std::nullopt;
  if (topics_.OffsetsTopic().empty()) {
    return "This cluster shows lagwatch none of its internal topics, which some providers hide. A "
           "share group can be watched only where __share_group_state can be read.";
  }
  return "__share_group_state, which alone has a share group's progress, does not exist yet, or "
         "lagwatch lacks Describe and Read on it.";
}

// One group is spread over many partitions. Once all its keys are found, only theirs are followed.
std::set<PartitionId> ShareGroups::PartitionsFor(std::span<KnownGroup* const> groups) const {
  std::set<PartitionId> partitions;
  for (const KnownGroup* known : groups) {
    const UnlistedGroup& unlisted = *known->unlisted();
    const std::vector<ShareReading> readings = tail_->ReadingsOf(known->group().name.view());
    if (!unlisted.searched || !unlisted.log.current() || !unlisted.log.protocol() ||
        !HasAllOf(known->group(), readings, unlisted.log.sources())) {
      for (PartitionId i = 0; i < std::ssize(topics_.OffsetsOf(kShareStateTopic)); ++i)
        partitions.insert(i);
      break;
    }
    for (const ShareReading& reading : readings) partitions.insert(reading.state_partition);
  }
  return partitions;
}

// Absent if it is not watched, or has been deleted. A sidecar knows only the topics that it has
// asked about by name, so it needs the group's own records to tell it which.
std::optional<Name> ShareGroups::TopicOf(const KnownGroup& known,
                                         const ShareReading& reading) const {
  if (const auto found = names_.find(reading.topic_id); found != names_.end()) return found->second;
  const Sources& sources = known.unlisted()->log.sources();
  const auto found = sources.find(reading.topic_id);
  if (found == sources.end()) return std::nullopt;
  const Name& name = found->second.front();
  const bool replaced = topics_.HasId(name.view());
  return !replaced && context_.options.topics.Passes(name.view()) ? std::optional(name)
                                                                  : std::nullopt;
}

void ShareGroups::TakeReadings(KnownGroup& known, const std::vector<ShareReading>& readings,
                               Time as_of) {
  const std::int32_t limit = known.unlisted()->settings.delivery_limit.value_or(
      topics_.group_defaults(GroupProtocol::kShare).delivery_limit.value_or(kUsualDeliveryLimit));
  std::map<Name, std::map<PartitionId, Offset>> topics;
  std::vector<Deliveries> deliveries;
  for (const ShareReading& reading : readings) {
    const std::optional<Name> topic = TopicOf(known, reading);
    if (!topic) continue;
    std::map<PartitionId, Offset>& progress = topics[*topic];
    if (reading.progress) progress[reading.partition] = *reading.progress;
    // The rules drop what they are told of a topic that they do not have yet.
    if (!names_.contains(reading.topic_id)) continue;
    const auto& [past, news] = tail_->TakeNews(known.group().name.view(), reading);
    for (const DeliveryTally* tally : {&past, &news}) {
      Deliveries one = DeliveriesOf(*tally, limit);
      one.topic = *topic;
      one.partition = reading.partition;
      one.past = tally == &past;
      if (!one.past && !one.failing) one.failing = reading.most_delivered;
      if (!IsEmpty(one)) deliveries.push_back(std::move(one));
    }
  }
  std::ranges::stable_sort(deliveries, {}, &Deliveries::topic);
  std::vector<TopicCommits> all;
  for (const auto& [name, progress] : topics) {
    std::vector<Commit> commits;
    commits.reserve(progress.size());
    for (const auto& [id, offset] : progress)
      commits.push_back({.partition = id, .offset = offset});
    all.push_back({.name = name, .partitions = SharedArray(std::move(commits))});
  }
  known.TakeProgress(std::move(all), std::move(deliveries), as_of);
}

void ShareGroups::Update(KnownGroup& known) {
  UnlistedGroup& unlisted = *known.unlisted();
  const Group& group = known.group();
  const bool logged = unlisted.log.protocol().has_value();
  // Until its commits are known, a group of unknown kind may be a streams group.
  const bool decided =
      group.protocol == GroupProtocol::kShare || (group.commits_at && !known.AwaitsLog());
  unlisted.missing.clear();
  if (std::optional<std::string> missing = WhatIsMissing(known)) {
    if (decided) unlisted.missing = std::move(*missing);
    unlisted.searched = false;
    return;
  }
  unlisted.searched = unlisted.searched || searched_;
  if (!tail_ || !unlisted.searched) return;
  const std::vector<ShareReading> readings = tail_->ReadingsOf(group.name.view());
  if (!logged) known.TakeKind(readings.empty() ? GroupProtocol::kUnknown : GroupProtocol::kShare);
  if (group.protocol != GroupProtocol::kShare) {
    if (decided) unlisted.missing = "It has no commit and no share group's state yet.";
    return;
  }
  if (context_.options.scoped() && !logged) {
    if (known.AwaitsLog()) return;
    unlisted.missing =
        "Only __consumer_offsets names a share group's topics to a lagwatch that is limited to "
        "named groups, and it is not read.";
    return;
  }
  Time as_of = context_.now();
  for (const ShareReading& reading : readings) {
    const auto coverage = batch_.covered.find(reading.state_partition);
    if (coverage == batch_.covered.end()) return;
    as_of = std::min(as_of, coverage->second.as_of);
  }
  if (logged || topics_.KnowsIds() || group.commits_at) TakeReadings(known, readings, as_of);
}

void ShareGroups::Follow(std::span<KnownGroup* const> groups, const Credentials& credentials) {
  const CollectorOptions& options = context_.options;
  std::vector<KnownGroup*> shared;
  std::ranges::copy_if(groups, std::back_inserter(shared), &KnownGroup::MayShare);
  const std::size_t size = topics_.OffsetsOf(kShareStateTopic).size();
  batch_ = {};
  searched_ = false;
  if (shared.empty() || size == 0 || options.offsets_topic == OffsetsTopicMode::kNever) {
    // A broker that is in trouble can leave the topic out of one reply.
    if (shared.empty()) tail_.reset();
  } else {
    if (!tail_) {
      const Time news_from = followed_at_.value_or(began_);
      tail_.emplace(
          ShareTailOptions{.credentials = credentials,
                           .clock = options.clock,
                           .watches = options.groups.matches,
                           .interval = options.interval,
                           .past_from = followed_at_.value_or(began_ - options.window),
                           .news_from = std::max(news_from, context_.began - options.window),
                           .past_step = options.past_step});
      for (KnownGroup* known : shared) known->unlisted()->searched = false;
    }
    const TailRequest request = topics_.RequestToTail(kShareStateTopic, PartitionsFor(shared));
    batch_ = tail_->Follow(request);
    counts_ = batch_.counts;
    // A partition that cannot be read just now does not hide the groups that are on the others.
    searched_ = request.partitions.size() == size && !batch_.covered.empty() &&
                std::ranges::all_of(request.partitions, [&](const auto& entry) {
                  return batch_.covered.contains(entry.first) ||
                         (!entry.second.end && batch_.state == TailState::kBehind);
                });
    if (!batch_.covered.empty()) followed_at_ = context_.now();
    names_.clear();
    for (const auto& [id, name] : topics_.NamesById()) names_.emplace(id, name);
  }
  for (KnownGroup* known : shared) Update(*known);
  if (batch_.state <= TailState::kUp || batch_.state == TailState::kDenied) return;
  context_.problems.Note(
      {.reason = std::string(ToString(batch_.state)),
       .feature = "share_state",
       .message = Say("The tail of __share_group_state {}. Some share groups may have no lag.",
                      batch_.error.empty() ? "is not keeping up" : "fails: " + batch_.error)});
}

std::vector<TopicPast> ShareGroups::PastOf(const KnownGroup& known) const {
  if (!tail_) return {};
  const std::string_view name = known.group().name.view();
  std::map<Name, std::vector<PartitionPast>> topics;
  for (const ShareReading& reading : tail_->ReadingsOf(name)) {
    std::vector<Reading> history = tail_->HistoryOf(name, reading);
    // A lone reading may be a snapshot that Kafka wrote long after the last move.
    if (history.size() < 2 || !names_.contains(reading.topic_id)) continue;
    const Time last = history.back().at;
    topics[names_.at(reading.topic_id)].push_back(
        {.partition = reading.partition, .commits = std::move(history), .committed_at = last});
  }
  std::vector<TopicPast> past;
  past.reserve(topics.size());
  for (auto& [topic, partitions] : topics)
    past.push_back({.name = topic, .partitions = std::move(partitions)});
  return past;
}

void ShareGroups::ForgetPasts() {
  if (tail_) tail_->ForgetHistory();
}

}  // namespace lagwatch
