#include "model/phrase.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lagwatch {

std::string Word(double rate) {
  if (rate >= 10) return FormatCount(std::llround(rate));
  const std::int64_t tenths = std::llround(std::max(rate, 0.0) * 10);
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10));
}

std::string FillIn(std::string_view pattern, std::initializer_list<std::string> words) {
  std::string out;
  for (const std::string& word : words) {
    const std::size_t slot = pattern.find("{}");
    if (slot == std::string_view::npos) break;
    out.append(pattern.substr(0, slot)).append(word);
    pattern.remove_prefix(slot + 2);
  }
  return out.append(pattern);
}

std::string ListOf(std::span<const std::string> items) {
  const std::size_t shown = items.size() > 6 ? 5 : items.size();
  std::string out;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) out += i + 1 == items.size() ? " and " : ", ";
    out += items[i];
  }
  if (shown < items.size()) out += Say(" and {} more", items.size() - shown);
  return out;
}

std::string ListOf(std::string_view noun, std::span<const std::int32_t> ids) {
  std::vector<std::string> items;
  for (const std::int32_t id : ids) items.push_back(std::to_string(id));
  return Say("{}{} {}", noun, ids.size() == 1 ? "" : "s", ListOf(items));
}

std::string CountOf(std::int64_t count, std::string_view noun) {
  return Say("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace lagwatch
