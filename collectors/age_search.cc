#include "collectors/age_search.h"

#include <memory>
#include <set>

#include "collectors/list_offsets.h"

namespace lagwatch {
namespace {

// Each probe makes the broker read an index and a batch header.
constexpr std::size_t kMostSearches = 400;
constexpr int kMostRounds = 24;

struct Search {
  AgeQuery query;
  BrokerId leader = 0;
  std::int64_t low = 0;  // In Unix milliseconds. Zero until the log's first record has been seen.
  std::int64_t high = 0;
  std::int64_t probe = 0;
  bool failed = false;
};

// Shared with the calls, which may be answered after the search has been given up.
using Batch = std::map<std::pair<std::string, PartitionId>, std::shared_ptr<Search>>;

void Narrow(Search& search, const OffsetAnswer& answer) {
  const bool found = answer.offset >= 0;
  search.failed = search.probe == 0 && (!found || answer.timestamp <= 0);
  if (found && (answer.offset == search.query.offset ||
                (search.probe == 0 && answer.offset > search.query.offset))) {
    search.low = search.high = answer.timestamp;
  } else if (found && answer.offset < search.query.offset) {
    search.low = std::min(std::max(answer.timestamp, search.probe), search.high);
  } else {
    search.high = search.probe;
  }
}

void Send(Calls& calls, BrokerId leader, Batch batch) {
  std::vector<OffsetQuestion> questions;
  for (const auto& [key, search] : batch) {
    search->probe = search->low == 0 ? 0 : search->low + ((search->high - search->low) / 2);
    search->failed = true;  // Until it is answered.
    questions.push_back(
        {.topic = search->query.topic, .partition = key.second, .spec = search->probe});
  }
  calls.Add(leader,
            ListOffsets(std::move(questions), RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED, "ages",
                        [batch = std::move(batch)](const OffsetAnswer& answer, Time) {
                          const auto found =
                              batch.find({std::string(answer.topic), answer.partition});
                          if (found != batch.end()) Narrow(*found->second, answer);
                        }));
}

}  // namespace

std::vector<RecordAge> SearchAges(const Cluster& cluster, Calls& calls,
                                  std::span<const AgeQuery> queries, SteadyTime deadline) {
  const Time now = cluster.options.clock();
  const Duration to_wall = std::chrono::floor<Duration>(std::chrono::system_clock::now()) - now;
  const auto millis = [&](Time time) { return (time + to_wall).time_since_epoch().count(); };

  std::vector<std::shared_ptr<Search>> searches;
  std::set<std::tuple<Name, PartitionId, Offset>> seen;
  for (const AgeQuery& query : queries) {
    const auto found = cluster.topics.find(query.topic.view());
    const auto index = static_cast<std::size_t>(query.partition);
    if (found == cluster.topics.end() || index >= found->second.topic.layout.size()) continue;
    const std::optional<BrokerId> leader = found->second.topic.layout[index].leader;
    if (!leader || !calls.IsFree(*leader) ||
        !seen.emplace(query.topic, query.partition, query.offset).second) {
      continue;
    }
    searches.push_back(
        std::make_shared<Search>(Search{.query = query,
                                        .leader = *leader,
                                        .low = query.not_before ? millis(*query.not_before) : 0,
                                        .high = millis(query.not_after.value_or(now))}));
    if (searches.size() == kMostSearches) break;
  }

  std::vector<RecordAge> ages;
  for (int round = 0; !searches.empty(); ++round) {
    std::erase_if(searches, [&](const std::shared_ptr<Search>& search) {
      const std::int64_t good_enough =
          std::max((cluster.options.interval / 4).count(), (millis(now) - search->high) / 100);
      if (search->failed || search->low == 0 || search->high - search->low > good_enough)
        return search->failed;
      ages.push_back(
          {.topic = search->query.topic,
           .partition = search->query.partition,
           .offset = search->query.offset,
           .asked_at = now,
           .written_at =
               Time(Duration(search->low + ((search->high - search->low) / 2))) - to_wall});
      return true;
    });
    if (round == kMostRounds || std::chrono::steady_clock::now() >= deadline) break;
    std::map<BrokerId, std::vector<Batch>> by_leader;
    for (const std::shared_ptr<Search>& search : searches) {
      std::vector<Batch>& batches = by_leader[search->leader];
      const std::pair key(std::string(search->query.topic.view()), search->query.partition);
      auto batch = std::ranges::find_if(batches, [&](const Batch& one) {
        return one.size() < kPartitionsPerCall && !one.contains(key);
      });
      (batch == batches.end() ? batches.emplace_back() : *batch).emplace(key, search);
    }
    for (auto& [leader, batches] : by_leader) {
      for (Batch& batch : batches) Send(calls, leader, std::move(batch));
    }
    calls.Wait(deadline);
  }
  std::ranges::sort(ages, {},
                    [](const RecordAge& age) { return std::tie(age.topic, age.partition); });
  return ages;
}

}  // namespace lagwatch
