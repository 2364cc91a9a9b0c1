// What every stage of the rules may consult during one evaluation.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>

#include "model/rule_options.h"
#include "model/rule_state.h"
#include "model/snapshot.h"
#include "rules/tuning.h"

namespace lagwatch {

struct Cycle {
  const Snapshot& snapshot;
  const RuleOptions& options;
  const RuleState& state;
  Duration observed{};           // Since the previous snapshot.
  Duration metadata_observed{};  // Likewise, but zero if the metadata is not new.

  Time now() const { return snapshot.at; }

  Duration Of(Windows windows) const { return Scaled(options.window, windows.count); }
  Duration Of(Polls polls) const { return Scaled(options.interval, polls.count); }
  Duration Of(RealTime time) const {
    return options.window >= kShortestRealWindow
               ? time.value
               : Scaled(time.value, Seconds(options.window) / Seconds(kDefaultWindow));
  }

  // The time between two readings, or zero if there is a hole between them.
  Duration Observed(std::optional<Time> before, std::optional<Time> after) const {
    if (!before || !after || *after <= *before) return {};
    const Duration passed = *after - *before;
    const Duration longest = std::max(
        {Of(kLongestPollGap), Of(kLongestUnseen), Scaled(snapshot.read_every, kLongestSlowGap)});
    return passed <= longest ? passed : Duration{};
  }

  // Whether polls were missed between two readings. A chart shows that well before it is a hole.
  bool IsGap(Time before, Time after) const {
    const Duration step = std::max(options.interval, PastStepOf(options.interval, options.window));
    return after - before > std::max(Scaled(step, kLongestPollGap.count),
                                     Scaled(snapshot.read_every, kLongestSlowGap));
  }

  // By how much the group's commits are older than a poll makes them.
  Duration UnseenFor(const Group& group) const {
    return std::max(Duration{}, now() - group.commits_at.value_or(now()) - options.interval);
  }

  std::shared_ptr<const Policy> PolicyOf(std::optional<std::string_view> group,
                                         std::optional<std::string_view> topic) const {
    static const auto kDefault = std::make_shared<const Policy>();
    return options.policy ? options.policy(group, topic) : kDefault;
  }

  // The rule's `for`, or its default.
  Duration WaitOf(const RuleSettings& settings, Windows usual = kDefaultWait) const {
    return settings.wait.value_or(Of(usual));
  }
};

}  // namespace lagwatch
