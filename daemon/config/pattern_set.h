// Finds which of many patterns match a name, in one pass over the name. A name that it has seen
// costs a look-up, however many patterns there are.
#pragma once

#include <re2/set.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "collectors/options.h"
#include "daemon/config/memo.h"
#include "daemon/config/pattern.h"

namespace lagwatch {

class PatternSet {
 public:
  struct Match {
    std::uint64_t id = 0;           // Matches with one id have the same tags. 0: there are none.
    std::vector<std::size_t> tags;  // In rising order.
  };

  PatternSet();

  // Add every pattern, then compile. Both throw ConfigError, which names `value`.
  Pattern Add(const Value& value, std::size_t tag, RegexBudget& budget);
  void Compile(const Value& value);

  // Never null, and no name matches nothing. Thread-safe.
  std::shared_ptr<const Match> Find(std::optional<std::string_view> name) const;

 private:
  std::shared_ptr<const Match> Search(std::string_view name) const;

  // Each gives a place in `tags_`. A pattern that is added twice has one place.
  std::map<std::string, std::size_t, std::less<>> names_;
  std::map<std::string, std::size_t, std::less<>> regexes_;
  std::vector<std::vector<std::size_t>> tags_;
  std::size_t size_ = 0;

  std::optional<RE2::Set> set_;
  std::vector<std::size_t> places_;  // By index in `set_`.
  std::shared_ptr<const Match> none_ = std::make_shared<const Match>();

  mutable std::mutex mutex_;  // Guards these three.
  mutable Memo<std::weak_ptr<const Match>> by_name_;
  mutable Memo<std::shared_ptr<const Match>> by_places_;
  mutable std::uint64_t last_id_ = 0;
};

// The filter may be copied, and called from any thread.
NameFilter ReadFilter(const Value& includes, const Value& excludes, RegexBudget& budget);

}  // namespace lagwatch
