#include "daemon/config/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "model/phrase.h"

namespace lagwatch {

Pattern::Pattern(const Value& value) {
  const std::string& text = value.Text();
  if (text.size() < 2 || !text.starts_with('/') || !text.ends_with('/')) {
    literal_ = RestoreBytes(text);
    return;
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(true);
  regex_ = std::make_shared<const RE2>(text.substr(1, text.size() - 2), options);
  if (!regex_->ok()) value.Fail("not a valid RE2 regex: " + regex_->error());
}

bool Pattern::Matches(std::string_view name) const {
  return literal_ ? name == *literal_ : RE2::FullMatch(RepairUtf8(name), *regex_);
}

int Pattern::captures() const { return regex_ ? regex_->NumberOfCapturingGroups() : 0; }

std::string Pattern::Expand(std::string_view text, std::string_view name) const {
  const std::string repaired = RepairUtf8(name);
  std::array<absl::string_view, 10> parts = {repaired};
  if (regex_)
    regex_->Match(repaired, 0, repaired.size(), RE2::ANCHOR_BOTH, parts.data(),
                  std::min(captures(), 9) + 1);
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '$' && i + 1 < text.size() &&
        std::isdigit(static_cast<unsigned char>(text[i + 1])) != 0) {
      out += RestoreBytes(parts.at(static_cast<std::size_t>(text[++i] - '0')));
    } else {
      out += text[i];
    }
  }
  return out;
}

NameFilter ReadFilter(const Value& includes, const Value& excludes) {
  const std::vector<Pattern> wanted(includes.List().begin(), includes.List().end());
  const std::vector<Pattern> unwanted(excludes.List().begin(), excludes.List().end());
  NameFilter filter;
  if (wanted.empty() && unwanted.empty()) return filter;
  for (const Pattern& pattern : wanted) {
    if (pattern.literal()) filter.literals.push_back(*pattern.literal());
  }
  filter.only_literals = !wanted.empty() && filter.literals.size() == wanted.size();
  filter.matches = [wanted, unwanted](std::string_view name) {
    const auto matches = [&](const Pattern& pattern) { return pattern.Matches(name); };
    return (wanted.empty() || std::ranges::any_of(wanted, matches)) &&
           std::ranges::none_of(unwanted, matches);
  };
  return filter;
}

}  // namespace lagwatch
