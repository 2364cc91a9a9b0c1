#include "tests/unit/sim/score/story.h"

#include <ostream>

#include "model/phrase.h"
#include "tests/unit/sim/truth.h"

namespace lagwatch::score {
namespace {

constexpr std::size_t kMostPartitions = 6;
constexpr std::size_t kMostEvents = 10;

// "1h05m30s".
std::string ClockOf(Duration time) {
  const auto two_digits = [](std::int64_t count) { return std::to_string(100 + count).substr(1); };
  return Say("{}h{}m{}s", time / 1h, two_digits(time % 1h / 1min), two_digits(time % 1min / 1s));
}

// The partitions that have waited longest.
std::string PartitionsOf(const SimGroup& group, Time now) {
  std::vector<const SimGroup::Cursor*> shown;
  shown.reserve(group.cursors.size());
  for (const SimGroup::Cursor& cursor : group.cursors) shown.push_back(&cursor);
  std::ranges::stable_sort(shown, std::greater(), [&](const SimGroup::Cursor* cursor) {
    return TruthOf(group, *cursor, now).age;
  });
  shown.resize(std::min(shown.size(), kMostPartitions));
  std::ranges::sort(shown);
  std::string text;
  for (const SimGroup::Cursor* cursor : shown) {
    const PartitionTruth truth = TruthOf(group, *cursor, now);
    text += Say(" {}{}={}/{}/{}", group.topics[cursor->topic]->name.view().substr(0, 1),
                cursor->partition, truth.waiting, truth.delay,
                cursor->owner != nullptr ? Say("p{}", cursor->owner->pod) : "-");
  }
  return text;
}

}  // namespace

Story::Story(const Scenario& scenario, Duration period, std::ostream* out)
    : scenario_(scenario), period_(period), out_(out) {
  if (out_ == nullptr) return;
  for (const std::string& sentence : scenario.words) *out_ << sentence << '\n';
  *out_ << "\nTime, state, partition=waiting/delay/owner, and then lagwatch's verdict.\n";
}

void Story::WriteEvents() {
  const auto events = std::span(scenario_.sim.events()).subspan(events_);
  events_ += events.size();
  std::string line;
  std::size_t count = 0;
  for (const Schedule::Event& event : events) {
    if (event.text.starts_with("pod-") && ++count > kMostEvents) continue;
    line += Say(" {} {};", ClockOf(event.at), event.text);
  }
  if (count > kMostEvents) line += Say(" and {} more", count - kMostEvents);
  if (!line.empty()) *out_ << "  *" << line << '\n';
}

void Story::Continue(std::span<const Breach> breaches) {
  if (out_ == nullptr) return;
  const Simulation& sim = scenario_.sim;
  const GroupReport* report = FindNamed(sim.report().groups, scenario_.group->name.view());
  if (sim.report().at != sim.now() || report == nullptr) return;
  std::string judgement(ToString(report->verdict));
  for (const Alert& alert : sim.report().alerts) {
    judgement += Say(" [{} {} {}]", ToString(alert.phase), ToString(alert.severity), TagOf(alert));
  }
  if (judgement == judgement_ && breaches.size() == breaches_ &&
      sim.elapsed() - written_at_ < period_) {
    return;
  }
  WriteEvents();
  *out_ << Say("{} {}{}\n      {}: {}\n", ClockOf(sim.elapsed()),
               ToString(scenario_.group->state()), PartitionsOf(*scenario_.group, sim.now()),
               judgement, report->reason);
  for (const Alert& alert : sim.report().alerts) {
    if (alert.fired_at == sim.now()) *out_ << "      > " << alert.explanation.evidence << '\n';
  }
  for (const Breach& breach : breaches.subspan(breaches_)) {
    *out_ << Say("  !!! {}: {}\n", ToString(breach.check), breach.detail);
  }
  judgement_ = std::move(judgement);
  breaches_ = breaches.size();
  written_at_ = sim.elapsed();
}

}  // namespace lagwatch::score
