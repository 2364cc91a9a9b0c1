// How late a group is, for objectives and autoscalers.
#pragma once

#include <optional>

#include "rules/facts.h"

namespace lagwatch {

// Nothing while that cannot be known.
std::optional<Lateness> LatenessOf(const GroupFacts& group, const TopicFacts& topic);

}  // namespace lagwatch
