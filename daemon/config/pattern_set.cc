#include "daemon/config/pattern_set.h"

#include <algorithm>

#include "model/text.h"

namespace lagwatch {
namespace {

// Room for 100,000 names of 70 characters.
constexpr std::size_t kMostMemoBytes = std::size_t{16} << 20U;
// Up to this size, which is about ten short regexes, to match a name costs no more than to
// remember it.
constexpr std::size_t kSmallSize = 256;
// RE2 refuses a set that has no room for its program, its queues and twenty of its largest states.
// The rest is for more states, and is taken only as names call for them.
constexpr std::size_t kSetBytesPerSize = 256;
constexpr std::size_t kSetBytes = std::size_t{2} << 20U;

}  // namespace

PatternSet::PatternSet() : by_name_(kMostMemoBytes), by_places_(kMostMemoBytes) {}

Pattern PatternSet::Add(const Value& value, std::size_t tag, RegexBudget& budget) {
  Pattern pattern(value, budget);
  const auto [entry, added] =
      (pattern.is_regex() ? regexes_ : names_).try_emplace(pattern.text(), tags_.size());
  if (added) {
    budget.Spend(pattern.size(), value);
    size_ += pattern.size();
    tags_.emplace_back();
  }
  std::vector<std::size_t>& tags = tags_[entry->second];
  if (tags.empty() || tags.back() != tag) tags.push_back(tag);
  return pattern;
}

void PatternSet::Compile(const Value& value) {
  if (regexes_.empty()) return;
  RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(true);
  options.set_max_mem(static_cast<std::int64_t>(kSetBytes + (kSetBytesPerSize * size_)));
  RE2::Set& set = set_.emplace(options, RE2::ANCHOR_BOTH);
  for (const auto& [regex, place] : regexes_) {
    if (set.Add(regex, nullptr) >= 0) places_.push_back(place);
  }
  if (places_.size() != regexes_.size() || !set.Compile())
    value.Fail("the regexes are too large to compile together");
}

std::shared_ptr<const PatternSet::Match> PatternSet::Find(
    std::optional<std::string_view> name) const {
  if (!name || tags_.empty()) return none_;
  const std::scoped_lock lock(mutex_);
  if (size_ <= kSmallSize) return Search(*name);
  if (const auto* known = by_name_.Find(*name)) {
    if (std::shared_ptr<const Match> match = known->lock()) return match;
  }
  std::shared_ptr<const Match> match = Search(*name);
  by_name_.Put(*name, match);
  return match;
}

std::shared_ptr<const PatternSet::Match> PatternSet::Search(std::string_view name) const {
  std::vector<int> indexes;
  if (set_) set_->Match(RepairUtf8(name), &indexes);
  std::ranges::sort(indexes);
  std::vector<std::size_t> places;
  places.reserve(indexes.size() + 1);
  for (const int index : indexes) places.push_back(places_[static_cast<std::size_t>(index)]);
  if (const auto exact = names_.find(name); exact != names_.end()) places.push_back(exact->second);
  if (places.empty()) return none_;

  std::string key;
  for (const std::size_t place : places) AppendToKey(key, place);
  if (const auto* known = by_places_.Find(key)) return *known;
  Match match = {.id = ++last_id_};
  for (const std::size_t place : places)
    match.tags.insert(match.tags.end(), tags_[place].begin(), tags_[place].end());
  std::ranges::sort(match.tags);
  const std::size_t bytes = sizeof match + (match.tags.capacity() * sizeof(std::size_t));
  return by_places_.Put(key, std::make_shared<const Match>(std::move(match)), bytes);
}

NameFilter ReadFilter(const Value& includes, const Value& excludes, RegexBudget& budget) {
  constexpr std::size_t kIncluded = 0;
  constexpr std::size_t kExcluded = 1;
  const bool include_all = includes.List().empty();
  NameFilter filter;
  if (include_all && excludes.List().empty()) return filter;
  const auto patterns = std::make_shared<PatternSet>();
  for (const Value& value : includes.List()) {
    const Pattern pattern = patterns->Add(value, kIncluded, budget);
    if (!pattern.is_regex()) filter.literals.push_back(pattern.text());
  }
  for (const Value& value : excludes.List()) patterns->Add(value, kExcluded, budget);
  patterns->Compile(include_all ? excludes : includes);
  filter.only_literals = !include_all && filter.literals.size() == includes.List().size();
  filter.matches = [patterns, include_all](std::string_view name) {
    const auto match = patterns->Find(name);
    return match->tags.empty() ? include_all : match->tags.back() != kExcluded;
  };
  return filter;
}

}  // namespace lagwatch
