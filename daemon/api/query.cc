#include "daemon/api/query.h"

#include <charconv>
#include <limits>

#include "daemon/http/url.h"
#include "daemon/yaml/value.h"
#include "model/text.h"

namespace lagwatch::api {
namespace {

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string DecodeFormField(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return PercentDecode(spaced);
}

std::size_t IndexOf(std::string_view value, std::span<const std::string_view> choices,
                    const std::string& what) {
  const auto found = std::ranges::find(choices, value);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  std::string allowed;
  for (const std::string_view choice : choices) {
    allowed += (allowed.empty() ? "" : ", ") + std::string(choice);
  }
  throw RequestError(400, "unknown " + what + " '" + Printable(value) + "': this route takes " +
                              (allowed.empty() ? "none" : allowed));
}

}  // namespace

std::string PercentDecode(std::string_view text) {
  const std::optional<std::string> bytes = http::PercentDecode(text);
  if (!bytes) throw RequestError(400, "bad percent-encoding in '" + Printable(text) + "'");
  return *bytes;
}

Query::Query(std::string_view text, std::initializer_list<std::string_view> known) {
  for (const std::string_view field : Split(text, '&')) {
    if (field.empty()) continue;
    const std::size_t equals = std::min(field.find('='), field.size());
    const std::string key = DecodeFormField(field.substr(0, equals));
    IndexOf(key, known, "parameter");
    const std::string_view value = field.substr(std::min(equals + 1, field.size()));
    if (!values_.emplace(key, DecodeFormField(value)).second) {
      throw RequestError(400, "the parameter '" + key + "' is given twice");
    }
  }
}

std::optional<std::string> Query::Text(const std::string& key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string> Query::KafkaName(const std::string& key) const {
  const auto text = Text(key);
  if (!text) return std::nullopt;
  return RestoreBytes(*text);
}

std::optional<std::size_t> Query::Choice(const std::string& key,
                                         std::span<const std::string_view> choices) const {
  const auto text = Text(key);
  if (!text) return std::nullopt;
  return IndexOf(*text, choices, key);
}

std::vector<bool> Query::Choices(const std::string& key,
                                 std::span<const std::string_view> choices) const {
  const auto text = Text(key);
  std::vector<bool> chosen(choices.size(), !text);
  if (!text) return chosen;
  for (const std::string_view value : Split(*text, ','))
    chosen[IndexOf(value, choices, key)] = true;
  return chosen;
}

bool LabelFilter::Passes(const Labels* labels) const {
  return std::ranges::all_of(wanted, [&](const auto& label) {
    const bool has = labels != nullptr && labels->contains(label.first);
    return has ? RepairUtf8(labels->at(label.first)) == label.second : label.second.empty();
  });
}

LabelFilter Query::Label(const std::string& key) const {
  LabelFilter filter;
  const std::string text = Text(key).value_or("");
  for (const std::string_view pair : Split(text, ',')) {
    if (Trim(pair).empty()) continue;
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) {
      throw RequestError(400, key + " takes name=value, not '" + Printable(pair) + "'");
    }
    filter.wanted.emplace(Trim(pair.substr(0, equals)), Trim(pair.substr(equals + 1)));
  }
  return filter;
}

std::optional<Time> Query::Moment(const std::string& key) const {
  std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  // The plus sign of a zone is seldom escaped, and then arrives as a space.
  std::ranges::replace(*text, ' ', '+');
  if (const std::optional<Time> time = ParseTime(*text)) return time;
  throw RequestError(
      400, key + " must be a time such as 2026-01-31T03:00:00Z, not '" + Printable(*text) + "'");
}

Paging Query::Page(std::size_t default_limit) const {
  return {.offset = Number("offset", 0, std::numeric_limits<std::int32_t>::max()),
          .limit = Number("limit", default_limit, kMaxLimit)};
}

std::size_t Query::Number(const std::string& key, std::size_t fallback, std::size_t max) const {
  const auto text = Text(key);
  if (!text) return fallback;
  std::size_t number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (error != std::errc() || stop != end || number > max) {
    throw RequestError(400, key + " must be a whole number from 0 to " + std::to_string(max) +
                                ", not '" + Printable(*text) + "'");
  }
  return number;
}

}  // namespace lagwatch::api
