#include "daemon/config/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "daemon/http/url.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// One regex may list 2,000 names, and a config may have 8,000 such as /team-1234-.*/. Compiling
// takes about 150 bytes for each unit of size.
constexpr std::size_t kMostSize = 50'000;
constexpr std::size_t kMostTotalSize = 200'000;

// RE2's own limit holds only after it has written out each repeat and Unicode class.
std::size_t SizeWrittenOut(std::string_view regex) {
  constexpr std::size_t kRangesInClass = 700;  // \pL has the most.
  constexpr std::size_t kMostRepeats = 1000;   // RE2 refuses more.
  std::size_t size = regex.size();
  for (std::size_t i = 0; i < regex.size(); ++i) {
    const std::string_view rest = regex.substr(i);
    if (rest.starts_with("\\p") || rest.starts_with("\\P")) size += kRangesInClass;
    if (!rest.starts_with('{')) continue;
    const char* end = rest.data() + rest.size();
    std::size_t count = 0;
    const char* next = std::from_chars(rest.data() + 1, end, count).ptr;
    if (next != end && *next == ',') std::from_chars(next + 1, end, count);
    size += std::min(count, kMostRepeats);
  }
  return size;
}

RE2::Options OptionsFor(std::size_t size) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(true);
  // An instruction takes 8 bytes, and the compiler may have two thirds of this.
  options.set_max_mem(static_cast<std::int64_t>(16384 + (32 * size)));
  return options;
}

}  // namespace

RegexBudget::Measure RegexBudget::Check(const std::string& regex, const Value& value) {
  if (const auto known = checked_.find(regex); known != checked_.end()) return known->second;
  const std::string too_large = Say(
      "the regex is too large: the limit is {} characters, with repeats written out", kMostSize);
  const std::size_t written = SizeWrittenOut(regex);
  if (written > kMostSize) value.Fail(too_large);
  const RE2 compiled(regex, OptionsFor(kMostSize));
  if (compiled.error_code() == RE2::ErrorPatternTooLarge) value.Fail(too_large);
  if (!compiled.ok()) value.Fail("not a valid RE2 regex: " + compiled.error());
  const std::size_t size = std::max(written, static_cast<std::size_t>(compiled.ProgramSize()));
  if (size > kMostSize) value.Fail(too_large);
  return checked_[regex] = {.size = size, .captures = compiled.NumberOfCapturingGroups()};
}

void RegexBudget::Spend(std::size_t size, const Value& value) {
  spent_ += size;
  if (spent_ > kMostTotalSize) {
    value.Fail(
        Say("too many regexes: the limit is {} characters in all, with repeats written out. "
            "Exact names do not count",
            kMostTotalSize));
  }
}

Pattern::Pattern(const Value& value, RegexBudget& budget) {
  const std::string& text = value.Text();
  if (text.size() < 2 || !text.starts_with('/') || !text.ends_with('/')) {
    text_ = RestoreBytes(text);
    return;
  }
  text_ = text.substr(1, text.size() - 2);
  measure_ = budget.Check(text_, value);
}

std::string Pattern::Expand(std::string_view text, std::string_view name, bool url) {
  const std::string repaired = RepairUtf8(name);
  std::array<absl::string_view, 10> parts = {repaired};
  if (captures() > 0) {
    if (!capturing_) capturing_ = std::make_shared<const RE2>(text_, OptionsFor(size()));
    if (!capturing_->ok()) capturing_ = std::make_shared<const RE2>(text_, OptionsFor(kMostSize));
    capturing_->Match(repaired, 0, repaired.size(), RE2::ANCHOR_BOTH, parts.data(),
                      std::min(captures(), 9) + 1);
  }
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '$' && i + 1 < text.size() &&
        std::isdigit(static_cast<unsigned char>(text[i + 1])) != 0) {
      const std::string part = RestoreBytes(parts.at(static_cast<std::size_t>(text[++i] - '0')));
      out += url ? http::PercentEncode(part) : part;
    } else {
      out += text[i];
    }
  }
  return out;
}

}  // namespace lagwatch
