#include "tests/unit/sim/score/scenario.h"

#include "model/phrase.h"

namespace lagwatch::score {
namespace {

constexpr Duration kStep = 5s;  // The usual commit interval, and half of the shortest poll.

std::string RhythmOf(const GroupSpec& spec) {
  if (spec.never_commits) return "never";
  if (spec.commit_after > 0) return "every " + CountOf(spec.commit_after, "record");
  return spec.commit_every == kEachBatch ? "each batch" : Say("every {}", spec.commit_every);
}

// Both kinds have only Kafka's own clients.
void MakeItOf(GroupProtocol protocol, Scenario& s) {
  GroupSpec& shape = s.shape;
  shape.protocol = protocol;
  shape.assignor.clear();
  shape.commit_style = CommitStyle::kPosition;
  shape.never_commits = shape.commits_when_idle = false;
  s.commit_count_seconds = 0;
  if (protocol == GroupProtocol::kStreams) {
    s.split = false;
    return;
  }
  shape.commit_every = kEachBatch;
  shape.delay = {};
  if (s.random.Chance(0.3)) s.log.partitions = std::max(1, shape.members / 2);
}

std::string_view StyleOf(const GroupSpec& spec) {
  if (spec.commit_style == CommitStyle::kPosition) return "its position";
  return spec.commit_style == CommitStyle::kLastRecord ? "the last record's own offset"
                                                       : "the offset after the last record";
}

}  // namespace

Scenario::Scenario(std::uint64_t seed, std::optional<GroupProtocol> only)
    : sim(seed), random(sim.random), only_protocol(only) {
  sim.step = kStep;
  sim.missed_polls = 0.01;
  sim.tailed = random.Chance(0.6);
  sim.options.window = random.Pick<Duration>({2min, 3min, 5min, 5min, 5min, 5min, 10min, 15min});
  sim.options.interval = std::max<Duration>(10s, sim.options.window / 30);

  using enum GroupProtocol;
  using enum CommitStyle;
  shape.members = random.Pick({1, 2, 2, 3, 3, 4, 6});
  shape.protocol =
      random.Pick({kClassic, kClassic, kClassic, kClassic, kConsumer, kConsumer, kSimple});
  shape.cooperative = shape.protocol == kClassic && random.Chance(0.4);
  shape.static_members = shape.protocol == kClassic && random.Chance(0.1);
  shape.client_id = random.Chance(0.3) ? "app" : "";
  shape.commit_every = random.Pick<Duration>({kEachBatch, kEachBatch, 5s, 5s, 5s, 5s, 1min, 10min});
  if (random.Chance(0.08)) commit_count_seconds = random.Real(5, 120);
  shape.commit_style = random.Pick({kPosition, kPosition, kAfterLastRecord, kAfterLastRecord});
  shape.commits_when_idle = shape.commit_style == kPosition && random.Chance(0.7);
  shape.fetch_size = random.Pick({0, 0, 1000});
  headroom = random.Real(3, 8);

  const bool many = random.Chance(0.07);
  log.partitions = shape.members * (many ? 48 / shape.members : random.Int(1, 3));
  const bool thin = random.Chance(0.15);
  log.records_per_second = thin ? random.Magnitude(0.01, 0.5) : random.Magnitude(3, 3000);
  log.transactional = random.Chance(0.15);
  if (!many && random.Chance(0.2)) {
    topic_names.emplace_back("refunds");
    split = random.Chance(0.5);
  }
}

double Scenario::Load() const {
  return log.records_per_second * static_cast<double>(topic_names.size()) /
         (group != nullptr ? group->spec.members : shape.members);
}

void Scenario::Begin() {
  if (only_protocol) MakeItOf(*only_protocol, *this);
  if (shape.protocol != GroupProtocol::kClassic) shape.cooperative = shape.static_members = false;
  split = split && topic_names.size() > 1 && shape.protocol != GroupProtocol::kSimple;
  for (const std::string& name : topic_names) {
    SimTopic& made = sim.Topic(name, log);
    if (topic == nullptr) topic = &made;
    shape.topics.push_back(name);
    if (split) shape.subscriptions.push_back({name});
  }
  if (split) shape.members *= static_cast<int>(topic_names.size());
  shape.speed = std::max(least_speed, Load() * headroom);
  if (commit_count_seconds > 0) {
    shape.commit_after = 1 + static_cast<std::int64_t>(commit_count_seconds *
                                                       log.records_per_second / log.partitions);
    shape.commit_every = kEachBatch;
  }
  group = &sim.Group(group_name, shape);

  Tell(Say("The window is {}, the interval {}, and the tail is {}.", sim.options.window,
           sim.options.interval, sim.tailed ? "on" : "off"));
  Tell(Say("{}: {} and {} records a minute each{}.", ListOf(topic_names),
           CountOf(log.partitions, "partition"), 60 * log.records_per_second,
           log.transactional ? ", in transactions" : ""));
  Tell(Say("{} has {} ({}{}{}{}), each good for {} records a minute{}.", group_name,
           CountOf(shape.members, "member"), ToString(shape.protocol),
           shape.cooperative ? ", cooperative" : "", shape.static_members ? ", static" : "",
           split ? ", a topic each" : "", 60 * shape.speed,
           shape.fetch_size > 0 ? ", a partition at a time" : ""));
  Tell(Say("It commits {}, {}{}.", StyleOf(shape), RhythmOf(shape),
           shape.commits_when_idle ? ", moved or not" : ""));
  if (shape.delay > 0s) Tell(Say("It waits until each record is {} old.", shape.delay));
}

}  // namespace lagwatch::score
