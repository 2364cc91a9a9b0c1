// Finds when the record at an offset was written, without reading it: ListOffsets gives the first
// offset at or after a time, so the time can be bisected. It needs only Describe rights. A search
// goes on from poll to poll, for as long as it is wanted.
#pragma once

#include <span>
#include <vector>

#include "collectors/list_offsets.h"
#include "collectors/topics.h"

namespace lagwatch {

class AgeSearch {
 public:
  AgeSearch(const Context& context, Calls& calls, const Topics& topics)
      : context_(context), calls_(calls), topics_(topics) {}

  // Takes on as many of the queries as its budget allows, the first ones first, and drops all else.
  void Want(std::span<const AgeQuery> queries);

  // Sends the next probes to each leader that is free for them.
  void Probe();

  // Those that have been found since the last call, by topic and partition.
  std::vector<RecordAge> TakeAnswers();

 private:
  struct Search {
    AgeQuery query;
    Time asked_at;
    Duration to_wall{};
    std::int64_t low = 0;  // In Unix milliseconds. Zero until the log's first record has been seen.
    std::int64_t high = 0;
    std::int64_t probe = 0;
    int probes = 0;
    bool ready = true;  // For its next probe. If one fails, the search waits for the next poll.
    bool over = false;
  };
  // The searches that wait for one probe of each partition. They are shared with the call, which
  // may be answered after they have been dropped.
  using Batch = std::map<std::pair<std::string, PartitionId>, std::vector<std::shared_ptr<Search>>>;

  void Narrow(Search& search, const OffsetAnswer& answer);
  void EndIfCloseEnough(Search& search);
  void Send(BrokerId leader, Batch batch);

  const Context& context_;
  Calls& calls_;
  const Topics& topics_;
  std::map<std::tuple<Name, PartitionId, Offset>, std::shared_ptr<Search>> searches_;
  std::vector<RecordAge> answers_;
};

}  // namespace lagwatch
