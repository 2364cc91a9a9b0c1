// Indexes things that are about one topic, or about all of a group's, so that a group with an alert
// on each of many topics costs no more than its topics do.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/name.h"

namespace lagwatch {

template <typename Item>
class ByTopic {
 public:
  void Add(const std::optional<Name>& topic, Item item) { items_.emplace(topic, item); }

  // Those that are about exactly this topic, or for no topic those about none.
  std::vector<Item> At(const std::optional<Name>& topic) const {
    std::vector<Item> found;
    const auto [first, last] = items_.equal_range(topic);
    for (auto it = first; it != last; ++it) found.push_back(it->second);
    return found;
  }

  // Those that are about this topic or about every one. For no topic, all of them.
  std::vector<Item> Touching(const std::optional<Name>& topic) const {
    std::vector<Item> found;
    if (topic) {
      found = At(std::nullopt);
      for (const Item& item : At(topic)) found.push_back(item);
    } else {
      for (const auto& [name, item] : items_) found.push_back(item);
    }
    return found;
  }

 private:
  std::multimap<std::optional<Name>, Item> items_;
};

}  // namespace lagwatch
