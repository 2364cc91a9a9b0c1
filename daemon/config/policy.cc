// `rules`, `labels` and `overrides`: what applies to each group and topic.
#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "daemon/config/pattern.h"
#include "daemon/config/settings.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using Change = std::function<void(Policy&)>;

constexpr Words<8> kOwnLabels = {"alertname",     "alert",         "severity", "scope",
                                 "kafka_cluster", "consumergroup", "topic",    "cause"};
constexpr std::size_t kMostCached = 4096;
constexpr std::size_t kMostCachedTopics = 100'000;

struct Override {
  std::optional<Pattern> group;
  std::optional<Pattern> topic;
  std::vector<Change> changes;
  Labels labels;

  bool Matches(std::optional<std::string_view> group_name,
               std::optional<std::string_view> topic_name) const {
    return (!group || (group_name && group->Matches(*group_name))) &&
           (!topic || (topic_name && topic->Matches(*topic_name)));
  }
  // As with groups, a regex names nothing: it may be there only to hand out labels.
  bool NamesTopic() const { return topic && topic->literal(); }
};

Change ReadRuleSetting(AlertKind kind, const Value& value) {
  const auto set = [kind](auto field, auto to) -> Change {
    return [=](Policy& policy) { policy[kind].*field = to; };
  };
  const std::string& key = value.key;
  if (key == "enabled") return set(&RuleSettings::enabled, value.Bool());
  if (key == "severity")
    return set(&RuleSettings::severity,
               static_cast<Severity>(value.Choice(Words<3>{"info", "warning", "critical"})));
  if (key == "for") return set(&RuleSettings::wait, value.Time());
  if (key == "min_lag") return set(&RuleSettings::min_lag, value.Count());
  if (key == "max_lag") return set(&RuleSettings::max_lag, value.Count());
  if (key == "min_count") return set(&RuleSettings::min_count, value.Count());
  if (key == "min_delay") return set(&RuleSettings::min_delay, value.Time());
  if (key == "max_delay") return set(&RuleSettings::max_delay, value.Time());
  return set(&RuleSettings::horizon, value.Time());
}

void ReadRules(const Value& rules, std::vector<Change>& changes) {
  std::vector<std::string_view> names;
  for (const AlertSpec& spec : AlertCatalogue()) names.push_back(spec.name);
  for (const Value& rule : rules.Map(names)) {
    const AlertSpec& spec = *std::ranges::find(AlertCatalogue(), rule.key, &AlertSpec::name);
    std::vector<std::string_view> keys = {"enabled", "severity", "for"};
    keys.insert(keys.end(), spec.settings.begin(), spec.settings.end());
    for (const Value& setting : rule.Map(keys))
      changes.push_back(ReadRuleSetting(spec.kind, setting));
  }
}

void ReadSetting(const Value& value, Override& into) {
  if (value.kind == Value::Kind::kNull) return;
  if (value.key == "labels") into.labels = ReadLabels(value, kOwnLabels);
  if (value.key == "rules") ReadRules(value, into.changes);
  const auto set = [&](auto field, auto to) {
    into.changes.emplace_back([=](Policy& policy) { policy.*field = to; });
  };
  if (value.key == "expect") {
    set(&Policy::expect,
        static_cast<Expect>(value.Choice(Words<4>{"auto", "always", "intermittent", "ignore"})));
  }
  if (value.key == "max_idle") set(&Policy::max_idle, value.Time());
  if (value.key == "max_commit_gap") set(&Policy::max_commit_gap, value.Time());
}

Override ReadOverride(const Value& entry) {
  Override result;
  for (const Value& value : entry.Map(
           Words<7>{"group", "topic", "expect", "max_idle", "max_commit_gap", "labels", "rules"})) {
    if (value.key == "group") result.group.emplace(value);
    if (value.key == "topic") result.topic.emplace(value);
    ReadSetting(value, result);
  }
  if (!result.group && !result.topic) entry.Fail("needs a `group`, a `topic` or both");
  const int captures = (result.group ? result.group : result.topic)->captures();
  for (const auto& [name, text] : result.labels) {
    for (int n = captures + 1; n <= 9; ++n) {
      if (text.find("$" + std::to_string(n)) != std::string::npos) {
        entry.Fail(Say("the label {} uses ${}, which its pattern does not capture", name, n));
      }
    }
  }
  return result;
}

bool IsThrowaway(std::string_view group) {
  constexpr std::string_view kUuid = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return group.starts_with("console-consumer-") ||
         (group.size() >= kUuid.size() &&
          std::ranges::equal(group.substr(group.size() - kUuid.size()), kUuid,
                             [](unsigned char c, char shape) {
                               return shape == '-' ? c == '-' : std::isxdigit(c) != 0;
                             }));
}

// Not thread-safe, like the rules that ask it.
class PolicyBook {
 public:
  PolicyBook(const Settings& settings, const NameFilter& groups)
      : named_(groups.literals),
        dead_letters_(ReadFilter(settings["dead_letter_topic"], {})),
        retries_(ReadFilter(settings["retry_topic"], {})) {
    for (const char* key : {"labels", "rules", "expect", "max_idle", "max_commit_gap"})
      ReadSetting(settings[key], base_);
    for (const Value& entry : settings["overrides"].List()) {
      const Override& added = overrides_.emplace_back(ReadOverride(entry));
      if (added.group && added.group->literal()) named_.push_back(*added.group->literal());
    }
    std::ranges::sort(named_);
  }

  std::shared_ptr<const Policy> Find(std::optional<std::string_view> group,
                                     std::optional<std::string_view> topic) {
    Expect expect = Expect::kAuto;
    if (group && IsThrowaway(*group)) expect = Expect::kIgnore;
    if (group && std::ranges::binary_search(named_, *group)) expect = Expect::kAlways;
    const auto [dead_letter, retry] = topic ? RolesOf(*topic) : TopicRoles{};

    // Names that match alike share one policy, so there are few however many groups there are.
    std::string key = {static_cast<char>(expect), static_cast<char>(dead_letter),
                       static_cast<char>(retry)};
    std::vector<const Override*> matching;
    Labels labels;
    for (const Override& entry : overrides_) {
      if (!entry.Matches(group, topic)) continue;
      matching.push_back(&entry);
      key += std::to_string(&entry - overrides_.data()) + ',';
      for (const auto& [name, text] : entry.labels) {
        labels.try_emplace(name, entry.group ? entry.group->Expand(text, *group)
                                             : entry.topic->Expand(text, *topic));
      }
    }
    for (const auto& [name, text] : labels) key += '\0' + text;
    if (cache_.size() > kMostCached) cache_.clear();
    std::shared_ptr<const Policy>& cached = cache_[key];
    if (cached) return cached;

    Policy policy = {.expect = expect,
                     .dead_letter = dead_letter,
                     .retry = retry,
                     .topic_named = std::ranges::any_of(matching, &Override::NamesTopic),
                     .labels = std::move(labels)};
    policy.labels.insert(base_.labels.begin(), base_.labels.end());
    std::erase_if(policy.labels, [](const auto& label) { return label.second.empty(); });
    for (const Change& change : base_.changes) change(policy);
    if (expect == Expect::kIgnore) policy.expect = expect;
    // Backwards, so that the first match has the last word.
    for (auto entry = matching.rbegin(); entry != matching.rend(); ++entry) {
      for (const Change& change : (*entry)->changes) change(policy);
    }
    return cached = std::make_shared<const Policy>(std::move(policy));
  }

 private:
  struct TopicRoles {
    bool dead_letter = false;
    bool retry = false;
  };

  // Remembered, since each of a topic's groups asks in every cycle and two regexes are not cheap.
  TopicRoles RolesOf(std::string_view topic) {
    if (const auto known = roles_.find(topic); known != roles_.end()) return known->second;
    if (roles_.size() > kMostCachedTopics) roles_.clear();
    return roles_[std::string(topic)] = {
               .dead_letter = dead_letters_.matches && dead_letters_.matches(topic),
               .retry = retries_.matches && retries_.matches(topic)};
  }

  std::vector<std::string> named_;
  NameFilter dead_letters_;
  NameFilter retries_;
  std::map<std::string, TopicRoles, std::less<>> roles_;
  Override base_;
  std::vector<Override> overrides_;
  std::unordered_map<std::string, std::shared_ptr<const Policy>> cache_;
};

}  // namespace

Labels ReadLabels(const Value& value, std::span<const std::string_view> reserved) {
  Labels labels;
  for (const Value& label : value.Map()) {
    const std::string& name = label.key;
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        name.starts_with("__") || !std::ranges::all_of(name, [](unsigned char c) {
          return std::isalnum(c) != 0 || c == '_';
        })) {
      label.Fail(
          "a label's name has only letters, digits and underscores, and starts with a letter");
    }
    if (std::ranges::count(reserved, name) > 0) label.Fail("lagwatch sets this label itself");
    if (RepairUtf8(label.Text()) != label.text) label.Fail("is not UTF-8. Save the file as UTF-8");
    labels[name] = label.text;
  }
  return labels;
}

PolicyLookup ReadPolicy(const Settings& settings, const NameFilter& groups) {
  return [book = std::make_shared<PolicyBook>(settings, groups)](auto group, auto topic) {
    return book->Find(group, topic);
  };
}

}  // namespace lagwatch
