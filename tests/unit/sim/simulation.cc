#include "tests/unit/sim/simulation.h"

#include <ostream>
#include <stdexcept>

#include "model/phrase.h"
#include "tests/unit/sim/truth.h"

namespace lagwatch {
namespace {

// From the brokers' first answer until leaders are elected and coordinators have loaded.
constexpr Duration kKafkaStart = 20s;

}  // namespace

std::string TagOf(const Alert& alert) {
  return std::string(ToString(alert.kind)) + ":" + alert.explanation.cause;
}

Simulation::Simulation(std::uint64_t seed)
    : Schedule(Time(std::chrono::days(20'000) + std::chrono::hours(Random(~seed).Int(0, 23)))),
      random(seed),
      poll_at_(now()) {
  options.cluster_name = "sim";
  options.policy = [this](auto, std::optional<std::string_view> topic) {
    const auto own = topic ? topic_policies_.find(*topic) : topic_policies_.end();
    return std::shared_ptr<const Policy>(std::shared_ptr<void>(),
                                         own != topic_policies_.end() ? &own->second : &policy);
  };
}

SimTopic& Simulation::Topic(std::string_view name, TopicSpec spec) {
  return topics_.emplace_back(Name(name), std::move(spec), *this);
}

SimGroup& Simulation::Group(std::string_view name, GroupSpec spec) {
  std::vector<SimTopic*> read;
  for (const std::string& wanted : spec.topics) {
    const auto found = std::ranges::find(topics_, Name(wanted), &SimTopic::name);
    if (found == topics_.end()) throw std::invalid_argument("No such topic: " + wanted);
    read.push_back(&*found);
  }
  if (read.empty()) read.push_back(&topics_.at(topics_.size() - 1));
  return groups_.emplace_back(Name(name), std::move(spec), std::move(read), *this, random);
}

Policy& Simulation::PolicyOf(std::string_view topic) {
  return topic_policies_.try_emplace(std::string(topic), policy).first->second;
}

Simulation& Simulation::KafkaDownAt(Duration time, Duration lasting, bool sessions_expire) {
  At(time, [this] {
    Note("Kafka goes down");
    ++outages_;
    kafka_ = KafkaState::kDown;
  });
  At(time + lasting, [this] {
    if (outages_ == 1) kafka_ = KafkaState::kStarting;
  });
  At(time + lasting + kKafkaStart, [=, this] {
    if (--outages_ > 0) return;
    Note("Kafka is back");
    kafka_ = KafkaState::kUp;
    if (!sessions_expire) return;
    for (SimGroup& group : groups_) group.ExpireSessions();
  });
  return *this;
}

Simulation& Simulation::LagwatchDownAt(Duration time, Duration lasting) {
  At(time, [this] {
    Note("lagwatch stops");
    watching = false;
  });
  At(time + lasting, [this] {
    Note("lagwatch starts");
    watching = true;
    collector_ = {};
    report_.wanted = {};
  });
  return *this;
}

void Simulation::Poll() {
  commits_were_late_ = !commits_were_late_ && random.Chance(late_commits);
  const Snapshot* snapshot = &collector_.Collect(topics_, groups_, report_,
                                                 {.now = now(),
                                                  .interval = options.interval,
                                                  .kafka = kafka_,
                                                  .tailed = tailed,
                                                  .late_commits = commits_were_late_});
  std::optional<Snapshot> tampered;
  if (tamper) {
    tamper(tampered.emplace(*snapshot));
    snapshot = &*tampered;
  }
  report_ = judge ? judge(*snapshot) : Evaluate(state, *snapshot, options);
  for (const Alert& alert : report_.alerts) {
    if (alert.fired_at == now()) alerts_.push_back(alert);
    if (alert.phase == AlertPhase::kResolved) resolved_.push_back(alert);
  }
  for (const GroupReport& group : report_.groups) ++verdicts_[group.verdict];
}

Simulation& Simulation::Run(Duration time) {
  for (const Time end = now() + time; now() < end;) {
    Advance(step);
    if (kafka_ == KafkaState::kUp) {
      for (SimTopic& topic : topics_) topic.Step(step, random);
      for (SimGroup& group : groups_) group.Step(step);
    } else {
      for (SimGroup& group : groups_) group.WaitForKafka(step);
    }
    if (now() < poll_at_) continue;
    poll_at_ = now() + options.interval;
    if (!random.Chance(missed_polls) && watching) Poll();
    if (after_poll) after_poll();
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

std::int64_t Simulation::TimesJudged(Verdict verdict) const {
  const auto found = verdicts_.find(verdict);
  return found != verdicts_.end() ? found->second : 0;
}

Duration Simulation::TrueAge(const SimGroup& group) const {
  Duration age{};
  for (const SimGroup::Cursor& cursor : group.cursors) {
    age = std::max(age, TruthOf(group, cursor, now()).age);
  }
  return age;
}

void PrintTo(const Simulation& sim, std::ostream* out) {
  *out << Say("a simulation of {}, with {}", sim.elapsed(),
              CountOf(std::ssize(sim.alerts()), "alert"));
  for (const Alert& alert : sim.alerts()) {
    *out << Say("\n  {} fires {} {}: {} {}", *alert.fired_at - sim.began(),
                ToString(alert.severity), TagOf(alert), alert.explanation.summary,
                alert.explanation.evidence);
  }
  for (const Alert& alert : sim.resolved()) {
    *out << Say("\n  {} resolves {}", alert.resolved_at.value_or(sim.now()) - sim.began(),
                TagOf(alert));
  }
  for (const GroupReport& group : sim.report().groups) {
    *out << Say("\n  {} is {}: {}", group.name, ToString(group.verdict), group.reason);
  }
}

}  // namespace lagwatch
