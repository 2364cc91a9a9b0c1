#include "tests/unit/sim/simulation.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace lagwatch {
namespace {

std::string TagOf(const Alert& alert) {
  return std::string(ToString(alert.kind)) + ":" + alert.explanation.cause;
}

}  // namespace

Simulation::Simulation(std::uint64_t seed)
    : random(seed),
      began_(std::chrono::days(20'000) + std::chrono::hours(random() % 24)),
      now_(began_),
      poll_at_(began_) {
  options.cluster_name = "sim";
  options.policy = [this](auto, auto) {
    return std::shared_ptr<const Policy>(std::shared_ptr<void>(), &policy);
  };
}

SimTopic& Simulation::Topic(std::string_view name, TopicSpec spec) {
  const auto count = static_cast<std::size_t>(spec.partitions);
  spec.weights.resize(count, 1);
  const SimTopic::Partition empty = {
      .ends = std::vector<Offset>(static_cast<std::size_t>((now_ - began_) / 1s))};
  return topics_.emplace_back(
      SimTopic{.name = Name(name), .spec = std::move(spec), .partitions = {count, empty}});
}

SimGroup& Simulation::Group(std::string_view name, GroupSpec spec) {
  return groups_.emplace_back(Name(name), std::move(spec), topics_.back(), now_);
}

void Simulation::After(Duration delay, std::function<void()> action) {
  actions_.emplace(now_ + delay, std::move(action));
}

void Simulation::Every(Duration period, std::function<void()> action, Duration lasting) {
  if (lasting < period) return;
  After(period, [this, period, lasting, action = std::move(action)] {
    action();
    Every(period, action, lasting - period);
  });
}

void Simulation::Produce(SimTopic& topic) {
  const TopicSpec& spec = topic.spec;
  const double wave =
      1 + (spec.daily_wave * std::sin(UnixSeconds(now_) / 86400 * 2 * std::numbers::pi));
  const double each = spec.records_per_second * wave /
                      std::accumulate(spec.weights.begin(), spec.weights.end(), 0.0);
  for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
    SimTopic::Partition& partition = topic.partitions[i];
    partition.end += each * spec.weights[i] * (0.5 + (static_cast<double>(random() % 1001) / 1000));
    partition.ends.push_back(static_cast<Offset>(partition.end));
    // Retention runs every five minutes.
    const auto seconds = std::ssize(partition.ends);
    if (spec.retention && seconds % 300 == 0 && seconds > *spec.retention / 1s) {
      partition.start = partition.ends.end()[-(*spec.retention / 1s) - 1];
    }
  }
}

Time Simulation::WrittenAt(const SimTopic::Partition& partition, Offset offset) const {
  return began_ + std::chrono::seconds(std::ranges::upper_bound(partition.ends, offset) -
                                       partition.ends.begin() + 1);
}

Duration Simulation::TrueAge(const SimGroup& group) const {
  Duration age{};
  for (std::size_t i = 0; i < group.cursors.size(); ++i) {
    age = std::max(age, now_ - WrittenAt(group.topic.partitions[i], group.cursors[i].committed));
  }
  return age;
}

void Simulation::Poll() {
  Snapshot snapshot = {.at = now_,
                       .cluster_id = "sim",
                       .metadata_at = now_,
                       .brokers = {{.id = 1}, {.id = 2}, {.id = 3}},
                       .groups_complete = true,
                       .offsets_retention = 168h,
                       .group_session_timeout = 45s,
                       .tail = tailed ? TailState::kUp : TailState::kOff};
  for (const SimTopic& topic : topics_) {
    std::vector<PartitionOffsets> offsets;
    for (const SimTopic::Partition& partition : topic.partitions) {
      const auto end = static_cast<Offset>(partition.end);
      offsets.push_back({.start = Reading{partition.start, now_},
                         .end = Reading{end, now_},
                         .stable = Reading{partition.held_at.value_or(end), now_}});
    }
    const TopicMemory* known = FindNamed(state.topics, topic.name.view());
    const PartitionLayout sound = {.leader = 1, .replicas = {1, 2, 3}, .isr = {1, 2, 3}};
    snapshot.topics.push_back(
        {.name = topic.name,
         .layout = known != nullptr && !tamper ? known->layout
                                               : SharedArray(std::vector(offsets.size(), sound)),
         .offsets = SharedArray(std::move(offsets)),
         .config = TopicConfig{.min_insync_replicas = 2, .retention = topic.spec.retention}});
  }
  for (SimGroup& group : groups_) snapshot.groups.push_back(group.Describe(tailed));
  for (const AgeQuery& query : report_.wanted.ages) {
    const SimTopic& topic = *std::ranges::find(topics_, query.topic, &SimTopic::name);
    snapshot.ages.push_back(
        {.topic = query.topic,
         .partition = query.partition,
         .offset = query.offset,
         .asked_at = report_.at,
         .written_at =
             WrittenAt(topic.partitions[static_cast<std::size_t>(query.partition)], query.offset)});
  }
  std::ranges::sort(snapshot.ages, {},
                    [](const RecordAge& age) { return std::tie(age.topic, age.partition); });
  std::ranges::sort(snapshot.topics, {}, &lagwatch::Topic::name);
  std::ranges::sort(snapshot.groups, {}, &lagwatch::Group::name);
  if (tamper) tamper(snapshot);
  report_ = Evaluate(state, snapshot, options);
  for (const Alert& alert : report_.alerts) {
    if (alert.fired_at == now_) alerts_.push_back(alert);
  }
}

Simulation& Simulation::Run(Duration time) {
  for (const Time end = now_ + time; now_ < end;) {
    now_ += 1s;
    while (!actions_.empty() && actions_.begin()->first <= now_)
      actions_.extract(actions_.begin()).mapped()();
    for (SimTopic& topic : topics_) Produce(topic);
    for (SimGroup& group : groups_) group.Step(random);
    if (now_ < poll_at_) continue;
    poll_at_ = now_ + options.interval - (jitter / 2) +
               Duration(random() % static_cast<std::uint64_t>(jitter.count() + 1));
    if (watching && static_cast<double>(random() % 1000) >= 1000 * missed_polls) Poll();
  }
  return *this;
}

std::vector<std::string> Simulation::pages() const {
  std::vector<std::string> tags;
  for (const Alert& alert : alerts_) {
    if (alert.severity != Severity::kInfo) tags.push_back(TagOf(alert));
  }
  return tags;
}

std::vector<std::string> Simulation::firing() const {
  std::vector<std::string> tags;
  for (const Alert& alert : report_.alerts) {
    if (alert.phase == AlertPhase::kFiring) tags.push_back(TagOf(alert));
  }
  return tags;
}

}  // namespace lagwatch
