// Vectors that are kept sorted by their items' `name`.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/name.h"

namespace lagwatch {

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
