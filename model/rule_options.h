// How the user wants the rules to judge. A setting that is absent takes the rules' own default,
// which rules/tuning.h names.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/alert.h"
#include "model/time.h"

namespace lagwatch {

enum class Expect : std::uint8_t { kAuto, kAlways, kIntermittent, kIgnore };

std::string_view ToString(Expect expect);

// AlertSpec::settings says which alert reads which.
struct RuleSettings {
  bool enabled = true;
  std::optional<Severity> severity;
  std::optional<Duration> wait;  // The key `for`: how long the condition must last.
  std::optional<std::int64_t> min_lag;
  std::optional<Duration> min_delay;
  std::optional<std::int64_t> max_lag;  // KafkaLagHigh is off until one of these two is set.
  std::optional<Duration> max_delay;
  std::optional<std::int64_t> min_count;
  std::optional<Duration> horizon;

  bool operator==(const RuleSettings&) const = default;
};

// The settings for one group, topic or pair of them, with overrides already applied.
struct Policy {
  Expect expect = Expect::kAuto;
  std::optional<Duration> max_idle;        // Default: 26 hours.
  std::optional<Duration> max_commit_gap;  // Default: 75 minutes.
  bool dead_letter = false;                // The topic is a dead-letter topic.
  bool retry = false;                      // The topic is a retry topic: records wait by design.
  bool topic_named = false;  // An override names the topic, for this group or for all.
  Labels labels;
  Labels annotations;
  std::array<RuleSettings, kAlertKinds> rules;

  RuleSettings& operator[](AlertKind kind) { return rules[static_cast<std::size_t>(kind)]; }
  const RuleSettings& operator[](AlertKind kind) const {
    return rules[static_cast<std::size_t>(kind)];
  }
  bool operator==(const Policy&) const = default;
};

// Must give the same answer for the same names, and never null. It is called in every cycle for
// each group, topic and pair, so it should be cheap. With neither name: the cluster's policy.
using PolicyLookup = std::function<std::shared_ptr<const Policy>(
    std::optional<std::string_view> group, std::optional<std::string_view> topic)>;

struct Shard {
  std::int32_t index = 0;
  std::int32_t count = 1;

  bool operator==(const Shard&) const = default;
};

struct RuleOptions {
  Duration interval = std::chrono::seconds(10);
  Duration window = std::chrono::minutes(5);
  std::string cluster_name;
  Shard shard;
  bool cluster_alerts = true;  // False in a sidecar. Replica alerts also need shard 0.
  std::size_t history_bytes = std::size_t{16} << 20U;
  Duration longest_past = Duration::max();  // What a snapshot tells of before that is not judged.
  PolicyLookup policy;                      // If empty, the default policy for everything.
};

}  // namespace lagwatch
