#include "collectors/age_search.h"

namespace lagwatch {
namespace {

// Each probe makes the broker read an index and a batch header.
constexpr std::size_t kMostSearches = 400;
constexpr int kMostProbes = 24;

}  // namespace

void AgeSearch::Want(std::span<const AgeQuery> queries) {
  const Time now = context_.now();
  const Duration to_wall = std::chrono::floor<Duration>(std::chrono::system_clock::now()) - now;
  const auto millis = [&](Time time) { return (time + to_wall).time_since_epoch().count(); };
  auto before = std::exchange(searches_, {});
  for (const AgeQuery& query : queries) {
    if (searches_.size() == kMostSearches) break;
    const std::optional<BrokerId> leader = topics_.LeaderOf(query.topic.view(), query.partition);
    const std::tuple key(query.topic, query.partition, query.offset);
    if (!leader || calls_.IsSilent(*leader) || searches_.contains(key)) continue;
    std::shared_ptr<Search>& search = searches_[key] = before[key];
    if (search && !search->over) {
      search->ready = true;
      continue;
    }
    search =
        std::make_shared<Search>(Search{.query = query,
                                        .asked_at = now,
                                        .to_wall = to_wall,
                                        .low = query.not_before ? millis(*query.not_before) : 0,
                                        .high = millis(query.not_after.value_or(now))});
    EndIfCloseEnough(*search);
  }
}

void AgeSearch::EndIfCloseEnough(Search& search) {
  const Duration age =
      (search.asked_at + search.to_wall).time_since_epoch() - Duration(search.high);
  const Duration width(search.high - search.low);
  if (search.low == 0 || width > std::max(context_.options.interval / 4, age / 100)) return;
  search.over = true;
  answers_.push_back({.topic = search.query.topic,
                      .partition = search.query.partition,
                      .offset = search.query.offset,
                      .asked_at = search.asked_at,
                      .written_at = Time(Duration(search.low) + (width / 2)) - search.to_wall});
}

void AgeSearch::Narrow(Search& search, const OffsetAnswer& answer) {
  const bool found = answer.offset >= 0;
  // Producers set the timestamps, so they may be anything.
  const std::int64_t timestamp = std::clamp<std::int64_t>(answer.timestamp, 0, kMostOffset);
  if (search.probe == 0 && (!found || timestamp == 0)) {
    search.over = true;
    return;
  }
  if (found && (answer.offset == search.query.offset ||
                (search.probe == 0 && answer.offset > search.query.offset))) {
    search.low = search.high = timestamp;
  } else if (found && answer.offset < search.query.offset) {
    search.low = std::min(std::max(timestamp, search.probe), search.high);
  } else {
    search.high = search.probe;
  }
  search.ready = true;
  search.over = ++search.probes == kMostProbes;
  EndIfCloseEnough(search);
}

void AgeSearch::Send(BrokerId leader, Batch batch) {
  std::vector<OffsetQuestion> questions;
  for (const auto& [key, searches] : batch) {
    const Search& first = *searches.front();
    questions.push_back({.topic = first.query.topic, .partition = key.second, .spec = first.probe});
  }
  auto take = [this, batch = std::move(batch)](const OffsetAnswer& answer, Time) {
    const auto found = batch.find({std::string(answer.topic), answer.partition});
    if (found == batch.end()) return;
    for (const auto& search : found->second) {
      if (!search->over) Narrow(*search, answer);
    }
  };
  calls_.Add(leader, ListOffsets(Fact::kAges, std::move(questions), std::move(take)));
}

void AgeSearch::Probe() {
  std::map<BrokerId, std::vector<Batch>> by_leader;
  for (const auto& [ignored, search] : searches_) {
    if (search->over || !search->ready) continue;
    const AgeQuery& query = search->query;
    const std::optional<BrokerId> leader = topics_.LeaderOf(query.topic.view(), query.partition);
    if (!leader || !calls_.IsFree(*leader, Fact::kAges)) continue;
    search->probe = search->low == 0 ? 0 : search->low + ((search->high - search->low) / 2);
    search->ready = false;
    std::vector<Batch>& batches = by_leader[*leader];
    const std::pair key(std::string(query.topic.view()), query.partition);
    auto batch = std::ranges::find_if(batches, [&](const Batch& one) {
      const auto other = one.find(key);
      return other == one.end() ? one.size() < kPartitionsPerCall
                                : other->second.front()->probe == search->probe;
    });
    (batch == batches.end() ? batches.emplace_back() : *batch)[key].push_back(search);
  }
  for (auto& [leader, batches] : by_leader) {
    for (Batch& batch : batches) Send(leader, std::move(batch));
  }
}

std::vector<RecordAge> AgeSearch::TakeAnswers() {
  std::ranges::sort(answers_, {},
                    [](const RecordAge& age) { return std::tie(age.topic, age.partition); });
  return std::exchange(answers_, {});
}

}  // namespace lagwatch
