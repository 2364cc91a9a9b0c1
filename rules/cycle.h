// What every rule may consult during one evaluation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "model/rule_options.h"
#include "model/rule_state.h"
#include "model/snapshot.h"

namespace lagwatch {

// A lag this small may be nothing but transaction markers.
inline constexpr std::int64_t kMarkerLag = 5;

struct Cycle {
  const Snapshot& snapshot;
  const RuleOptions& options;
  const RuleState& state;
  Duration observed{};           // Since the previous snapshot.
  Duration metadata_observed{};  // Likewise, but zero if the metadata is not new.
  std::size_t most_samples = 0;  // What the memory budget allows each group and topic.

  Time now() const { return snapshot.at; }
  Duration Windows(double count) const { return Scaled(options.window, count); }

  // The time between two readings, or zero if they are so far apart that anything may have
  // happened in between.
  Duration Observed(std::optional<Time> before, std::optional<Time> after) const {
    if (!before || !after || *after <= *before) return {};
    const Duration passed = *after - *before;
    return passed <= std::max(Scaled(options.interval, 3.5), options.window / 3) ? passed
                                                                                 : Duration{};
  }

  std::shared_ptr<const Policy> PolicyOf(std::optional<std::string_view> group,
                                         std::optional<std::string_view> topic) const {
    static const auto kDefault = std::make_shared<const Policy>();
    return options.policy ? options.policy(group, topic) : kDefault;
  }

  // The rule's `for`, or this many windows.
  Duration WaitOf(const RuleSettings& settings, double windows) const {
    return settings.wait.value_or(Windows(windows));
  }
};

// The item of that name in a sorted vector. It is added if it is missing.
template <typename Item>
Item& FindOrAdd(std::vector<Item>& items, const Name& name) {
  auto at = std::ranges::partition_point(items, [&](const Item& item) { return item.name < name; });
  if (at == items.end() || at->name != name) at = items.insert(at, Item{.name = name});
  return *at;
}

// Makes `items` hold one item for each of `current`, both sorted by name. An item that is not in
// `current` stays if `keep` says so.
template <typename Item, typename Current, typename Keep>
void AlignByName(std::vector<Item>& items, const Current& current, Keep keep) {
  const auto same = [](const auto& a, const auto& b) { return a.name == b.name; };
  if (std::ranges::equal(items, current, same)) return;
  std::vector<Item> aligned;
  aligned.reserve(current.size());
  auto old = items.begin();
  const auto pass = [&] {
    if (keep(*old)) aligned.push_back(std::move(*old));
    ++old;
  };
  for (const auto& entry : current) {
    while (old != items.end() && old->name < entry.name) pass();
    const bool known = old != items.end() && old->name == entry.name;
    aligned.push_back(known ? std::move(*old++) : Item{});
    aligned.back().name = entry.name;
  }
  while (old != items.end()) pass();
  items = std::move(aligned);
}

}  // namespace lagwatch
