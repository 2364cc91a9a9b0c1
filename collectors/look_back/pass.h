// One look back, for some groups: it reads their partitions of the offsets topic one by one, the
// most troubled first, and asks for the past end offsets that they need.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collectors/look_back/source.h"

namespace lagwatch {

// Each look-up makes a broker read an index and a batch, which may be on disk.
inline constexpr std::int64_t kMostPastEnds = 100'000;

struct PastBudget {
  std::int64_t bytes = 0;
  std::int64_t ends = kMostPastEnds;
};

// Of a streams or share group.
struct LoggedPast {
  Sources sources;                  // As they are now, which may be from before the look-back.
  std::vector<TopicPast> progress;  // A share group's, from __share_group_state.
};
using LoggedPasts = std::map<Name, LoggedPast>;

struct PastRequest {
  // Of one snapshot, by name. A group that has no `offsets_partition` is not read.
  std::vector<Group> groups;
  std::vector<Topic> topics;
  LoggedPasts logged;
  Duration look_back{};
  Duration step{};
  Duration window{};
  bool may_read = true;  // The offsets topic.
};

struct PastOutcome {
  LookBackState state = LookBackState::kDone;
  std::string problem;  // Why it is not kDone, as a clause. It holds no secret.
  Duration reach{};     // How far back every partition was read.
};

// Takes some groups' pasts and their ends, each in no order. It may block.
using TakePasts = std::function<void(std::vector<GroupPast>, std::vector<LogPast>)>;

// Spends from `budget`. A partition that cannot be read does not hold the others up.
PastOutcome LookBackOnce(const PastRequest& request, PastSource& source, PastBudget& budget,
                         const TakePasts& take);

}  // namespace lagwatch
