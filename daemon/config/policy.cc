// What applies to each group and topic. The rules ask in every cycle, for every pair, so the cost
// of an answer must not grow with the number of overrides.
#include <algorithm>
#include <ranges>
#include <set>

#include "daemon/config/memo.h"
#include "daemon/config/overrides.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Room for 100,000 pairs that all match differently, or as many topics.
constexpr std::size_t kMostMemoBytes = std::size_t{16} << 20U;
// A policy is large, and cheap to make again from the few overrides that decide it.
constexpr std::size_t kMostPolicyBytes = 4096 * sizeof(Policy);

bool IsThrowaway(std::string_view group) {
  constexpr std::string_view kUuid = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return group.starts_with("console-consumer-") ||
         (group.size() >= kUuid.size() &&
          std::ranges::equal(group.substr(group.size() - kUuid.size()), kUuid,
                             [](unsigned char c, char shape) {
                               return shape == '-' ? c == '-' : std::isxdigit(c) != 0;
                             }));
}

bool SetsExpect(const Override& entry) {
  return std::ranges::count(entry.changes, "expect", &PolicyChange::key) > 0;
}

void SplitAnnotations(Policy& policy) {
  std::erase_if(policy.labels, [&](const auto& item) {
    const bool marked = item.first.starts_with(kAnnotationMark);
    if (marked) policy.annotations.emplace(item.first.substr(1), item.second);
    return marked;
  });
}

// Not thread-safe, like the rules that ask it.
class PolicyBook {
 public:
  PolicyBook(const Settings& settings, const NameFilter& groups, RegexBudget& budget)
      : named_(groups.literals),
        dead_letters_(ReadFilter(settings["dead_letter_topic"], {}, budget)),
        retries_(ReadFilter(settings["retry_topic"], {}, budget)),
        overrides_(settings, budget) {
    for (const Override& entry : overrides_.list) {
      if (entry.group && !entry.group->is_regex()) named_.push_back(entry.group->text());
    }
    std::ranges::sort(named_);
  }

  // Naming a group makes it expected always, which whoever only hands out a label may not want.
  void NoteSideEffects(const NameFilter& groups, std::vector<std::string>& notes) {
    constexpr std::size_t kMostNotes = 10;
    if (SetsExpect(overrides_.base)) return;
    std::set<std::string_view> noted(groups.literals.begin(), groups.literals.end());
    std::size_t count = 0;
    for (const Override& entry : overrides_.list) {
      if (!entry.group || entry.group->is_regex()) continue;
      const std::string& name = entry.group->text();
      const auto sets = [&](std::size_t place) {
        return !overrides_.list[place].topic && SetsExpect(overrides_.list[place]);
      };
      if (!noted.insert(name).second ||
          std::ranges::any_of(overrides_.groups.Find(name)->tags, sets) || ++count > kMostNotes) {
        continue;
      }
      notes.push_back(Say(
          "{}: naming the group {} also makes it `expect: always`, so any stop or absence of it "
          "is critical. Give it an `expect`, such as auto, to choose for yourself.",
          entry.origin.Text(), name));
    }
    if (count > kMostNotes) notes.push_back(Say("The same goes for {} more.", count - kMostNotes));
  }

  std::shared_ptr<const Policy> Find(std::optional<std::string_view> group,
                                     std::optional<std::string_view> topic) {
    Expect expect = Expect::kAuto;
    if (group && IsThrowaway(*group)) expect = Expect::kIgnore;
    if (group && std::ranges::binary_search(named_, *group)) expect = Expect::kAlways;
    const auto [dead_letter, retry] = topic ? RolesOf(*topic) : TopicRoles{};
    const Places& deciding =
        Deciding(*overrides_.groups.Find(group), *overrides_.topics.Find(topic));
    Labels captured = CapturedLabels(deciding, group, topic);

    // Names that match alike share one policy, so there are few however many groups there are.
    std::string key = {static_cast<char>(expect), static_cast<char>(dead_letter),
                       static_cast<char>(retry)};
    AppendToKey(key, deciding.size());
    for (const std::size_t place : deciding) AppendToKey(key, place);
    for (const auto& [name, text] : captured) {
      AppendToKey(key, text.size());
      key += text;
    }
    if (const auto* known = policies_.Find(key)) return *known;

    auto policy = std::make_shared<Policy>(Policy{.expect = expect,
                                                  .dead_letter = dead_letter,
                                                  .retry = retry,
                                                  .labels = std::move(captured)});
    Apply(deciding, *policy);
    std::size_t bytes = sizeof(Policy);
    for (const auto& label : policy->labels)
      bytes += sizeof label + label.first.size() + label.second.size();
    SplitAnnotations(*policy);
    return policies_.Put(key, std::move(policy), bytes);
  }

 private:
  using Places = std::vector<std::size_t>;  // In the list of overrides, in rising order.

  struct TopicRoles {
    bool dead_letter = false;
    bool retry = false;
  };

  // Remembered, since each of a topic's groups asks in every cycle and two regexes are not cheap.
  TopicRoles RolesOf(std::string_view topic) {
    if (const TopicRoles* known = roles_.Find(topic)) return *known;
    return roles_.Put(topic, {.dead_letter = dead_letters_.matches && dead_letters_.matches(topic),
                              .retry = retries_.matches && retries_.matches(topic)});
  }

  Places Matching(const PatternSet::Match& group, const PatternSet::Match& topic) const {
    Places places;
    for (const std::size_t place : group.tags) {
      if (!overrides_.list[place].topic || std::ranges::binary_search(topic.tags, place))
        places.push_back(place);
    }
    for (const std::size_t place : topic.tags) {
      if (!overrides_.list[place].group) places.push_back(place);
    }
    std::ranges::sort(places);
    return places;
  }

  // The overrides that match, and are the first to set some key. However many match, these are no
  // more than the keys. Good until the next call.
  const Places& Deciding(const PatternSet::Match& group, const PatternSet::Match& topic) {
    std::string key;
    AppendToKey(key, group.id);
    AppendToKey(key, topic.id);
    if (const Places* known = deciding_.Find(key)) return *known;
    Places places;
    std::set<std::string_view> keys;
    std::set<std::string_view> labels;
    for (const std::size_t place : Matching(group, topic)) {
      const std::size_t before = keys.size() + labels.size();
      for (const PolicyChange& change : overrides_.list[place].changes) keys.insert(change.key);
      for (const auto& [name, text] : overrides_.list[place].texts) labels.insert(name);
      if (keys.size() + labels.size() > before) places.push_back(place);
    }
    const std::size_t bytes = places.capacity() * sizeof(std::size_t);
    return deciding_.Put(key, std::move(places), bytes);
  }

  // The labels whose text depends on the names.
  Labels CapturedLabels(const Places& deciding, std::optional<std::string_view> group,
                        std::optional<std::string_view> topic) {
    Labels labels;
    for (const std::size_t place : deciding) {
      Override& entry = overrides_.list[place];
      for (const auto& [name, text] : entry.texts) {
        if (text.find('$') == std::string::npos || FirstToSet(name, deciding) != place) continue;
        const bool url = name.starts_with(kAnnotationMark) && name.ends_with("url");
        labels[name] = entry.group ? entry.group->Expand(text, *group, url)
                                   : entry.topic->Expand(text, *topic, url);
      }
    }
    return labels;
  }

  std::size_t FirstToSet(const std::string& label, const Places& deciding) const {
    return *std::ranges::find_if(
        deciding, [&](std::size_t place) { return overrides_.list[place].texts.contains(label); });
  }

  void Apply(const Places& deciding, Policy& policy) const {
    for (const std::size_t place : deciding) {
      const Labels& labels = overrides_.list[place].texts;
      policy.labels.insert(labels.begin(), labels.end());
    }
    policy.labels.insert(overrides_.base.texts.begin(), overrides_.base.texts.end());
    std::erase_if(policy.labels, [](const auto& label) { return label.second.empty(); });

    const bool throwaway = policy.expect == Expect::kIgnore;
    for (const PolicyChange& change : overrides_.base.changes) change.apply(policy);
    if (throwaway) policy.expect = Expect::kIgnore;
    // Backwards, so that the first match has the last word.
    for (const std::size_t place : std::views::reverse(deciding)) {
      for (const PolicyChange& change : overrides_.list[place].changes) change.apply(policy);
    }
  }

  std::vector<std::string> named_;
  NameFilter dead_letters_;
  NameFilter retries_;
  Overrides overrides_;
  Memo<TopicRoles> roles_{kMostMemoBytes};
  Memo<Places> deciding_{kMostMemoBytes};
  Memo<std::shared_ptr<const Policy>> policies_{kMostPolicyBytes};
};

}  // namespace

PolicyLookup ReadPolicy(const Settings& settings, const NameFilter& groups, RegexBudget& budget,
                        std::vector<std::string>& notes) {
  const auto book = std::make_shared<PolicyBook>(settings, groups, budget);
  book->NoteSideEffects(groups, notes);
  return [book](auto group, auto topic) { return book->Find(group, topic); };
}

}  // namespace lagwatch
