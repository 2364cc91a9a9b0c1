// Turns a group's memory and its part of the snapshot into facts. It changes nothing.
#pragma once

#include <optional>
#include <vector>

#include "rules/facts.h"
#include "rules/signals/view.h"

namespace lagwatch {

struct Rhythms {
  std::optional<Duration> group;                // Its slowest topic's.
  std::vector<std::optional<Duration>> topics;  // Each one's own, or else the group's.
};

Rhythms RhythmsOf(const GroupView& view);

// GroupFacts::owners, from the rest.
std::vector<OwnerFacts> OwnersOf(const GroupFacts& group);

GroupFacts Measure(const GroupView& view, const Rhythms& rhythms,
                   const std::vector<bool>& draining);

}  // namespace lagwatch
