#include "tests/unit/sim/late_start.h"

#include <map>

namespace lagwatch {

LateStart::LateStart(std::span<const Snapshot> snapshots, RecordedPast& past, RuleOptions options,
                     Time at)
    : look_back(12 * options.window),
      snapshots_(std::ranges::lower_bound(snapshots, at, {}, &Snapshot::at), snapshots.end()),
      past_(past),
      options_(std::move(options)),
      began_(snapshots_.empty() ? at : snapshots_.front().at) {}

void LateStart::LookBackFrom(const Snapshot& snapshot) {
  past_.SetNow(snapshot.at);
  PastRequest request = {.groups = snapshot.groups,
                         .topics = snapshot.topics,
                         .look_back = look_back,
                         .step = PastStepOf(options_.interval, options_.window),
                         .window = options_.window};
  std::erase_if(request.topics, [](const Topic& one) { return one.name.view() == kOffsetsTopic; });
  request.topics.push_back(past_.OffsetsTopic());
  std::ranges::sort(request.topics, {}, &Topic::name);
  // The recorded assignments have their names already.
  for (Topic& topic : request.topics) topic.id = topic.name.view();
  for (Group& group : request.groups) group.offsets_partition = 0;
  past_.SetNow(snapshot.at + (options_.interval / 10));
  LookBack& found = found_.emplace();
  outcome_ = LookBackOnce(request, past_, budget, [&](auto pasts, auto logs) {
    std::ranges::move(pasts, std::back_inserter(found.groups));
    std::ranges::move(logs, std::back_inserter(found.logs));
  });
  found.state = outcome_.state;
  std::ranges::sort(found.groups, {}, &GroupPast::name);
  std::ranges::sort(found.logs, {}, &LogPast::name);
}

void LateStart::Take(Snapshot snapshot) {
  snapshot.active_alerts = std::exchange(active_alerts, {});
  snapshot.ages.clear();
  for (const AgeQuery& query : report_.wanted.ages) {
    if (const auto at = past_.WrittenAt(query.topic, query.partition, query.offset)) {
      snapshot.ages.push_back({query.topic, query.partition, query.offset, report_.at, *at});
    }
  }
  std::ranges::sort(snapshot.ages, {},
                    [](auto& age) { return std::tie(age.topic, age.partition); });
  for (Group& group : snapshot.groups) {
    if (snapshot.at > began_ && !past_.denied) break;
    group.tailed = false;
    group.records.clear();
  }
  if (found_) {
    snapshot.look_back = std::exchange(*found_, {.state = found_->state});
  } else if (look_back > Duration{}) {
    snapshot.look_back.state = LookBackState::kReading;
    if (snapshot.groups_complete) LookBackFrom(snapshot);
  }
  if (observe) observe(snapshot);
  report_ = Evaluate(state, snapshot, options_);
  for (const Alert& alert : report_.alerts) {
    if (alert.severity == Severity::kInfo) continue;
    if (alert.fired_at == snapshot.at) fired_.push_back(alert);
    if (alert.phase == AlertPhase::kResolved) resolved_.push_back(alert);
  }
}

LateStart& LateStart::RunTo(Duration time) {
  for (; !snapshots_.empty() && snapshots_.front().at - began_ <= time;
       snapshots_ = snapshots_.subspan(1)) {
    Take(snapshots_.front());
  }
  return *this;
}

std::vector<Alert> LateStart::firing() const {
  std::vector<Alert> alerts;
  std::ranges::copy_if(report_.alerts, std::back_inserter(alerts), [](const Alert& alert) {
    return alert.phase == AlertPhase::kFiring && alert.severity != Severity::kInfo;
  });
  return alerts;
}

}  // namespace lagwatch
