#include "rules/signals/successors.h"

#include <map>

namespace lagwatch {
namespace {

// Kubernetes makes its suffixes without vowels, and a hash or a UUID is hexadecimal.
bool LooksGenerated(std::string_view part) {
  constexpr auto kNone = std::string_view::npos;
  return part.find_first_of("0123456789") != kNone ||
         (part.size() >= 5 && part.find_first_of("aeiouyAEIOUY") == kNone) ||
         (part.size() >= 4 && part.find_first_not_of("abcdef") == kNone);
}

// One process may run several members.
template <typename Items, typename Host>
bool IsOnePod(const Items& items, Host host) {
  return !items.empty() && std::ranges::all_of(items, [&](const auto& item) {
    return host(item) == host(items.front());
  });
}

}  // namespace

std::string_view StemOf(std::string_view name) {
  while (!name.empty()) {
    const std::size_t separator = name.find_last_of("-._:");
    const bool only = separator == std::string_view::npos;
    if (!LooksGenerated(only ? name : name.substr(separator + 1))) break;
    name = name.substr(0, only ? 0 : separator);
  }
  return name;
}

void FollowSuccessors(const Cycle& cycle, std::vector<GroupMemory>& groups) {
  const Duration step = cycle.Of(kRolloutStep);
  std::multimap<std::string_view, const GroupMemory*> newborn;
  for (const GroupMemory& group : groups) {
    if (group.life.born_at && cycle.now() - *group.life.born_at <= 2 * step &&
        IsOnePod(group.owners, [](const Member& member) -> auto& { return member.host; })) {
      newborn.emplace(StemOf(group.name.view()), &group);
    }
  }
  if (newborn.empty()) return;
  for (GroupMemory& group : groups) {
    Life& life = group.life;
    if (life.superseded || !life.joined_at || !group.owners.empty() ||
        !IsOnePod(group.membership.departures,
                  [](const Departure& gone) -> auto& { return gone.member.host; })) {
      continue;
    }
    const auto [first, last] = newborn.equal_range(StemOf(group.name.view()));
    life.superseded = std::any_of(first, last, [&](const auto& entry) {
      const GroupMemory& heir = *entry.second;
      // Siblings that were born together are one generation, and none replaces another.
      const bool younger = !life.born_at || *heir.life.born_at - *life.born_at >
                                                *life.joined_at - *heir.life.born_at;
      return younger && abs(*heir.life.born_at - *life.joined_at) <= step &&
             std::ranges::equal(heir.topics, group.topics, {}, &GroupTopicMemory::name,
                                &GroupTopicMemory::name);
    });
  }
}

}  // namespace lagwatch
