// `rules`, `labels`, `annotations` and `overrides`, as they are written.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/pattern_set.h"
#include "daemon/config/settings.h"

namespace lagwatch {

struct PolicyChange {
  std::string key;  // What it sets: "expect", or "KafkaLagHigh.max_lag".
  std::function<void(Policy&)> apply;
};

// Labels and annotations are chosen and expanded alike, so they share a map. No name has this mark.
inline constexpr char kAnnotationMark = '@';

struct Override {
  std::optional<Pattern> group;
  std::optional<Pattern> topic;
  std::vector<PolicyChange> changes;
  Labels texts;  // Labels, and annotations with the mark before their names.
  Origin origin;
};

struct Overrides {
  Overrides(const Settings& settings, RegexBudget& budget);  // Throws ConfigError.

  Override base;  // For every group and topic.
  std::vector<Override> list;
  // A pattern's tag is its override's place in the list.
  PatternSet groups;
  PatternSet topics;
};

}  // namespace lagwatch
