// Works out how a group stood where its known past begins.
//
// Kafka writes a group's members only when they change, so the first record tells who was there
// afterwards. Who was there before has to be inferred.
#pragma once

#include <optional>
#include <vector>

#include "rules/cycle.h"

namespace lagwatch {

struct Beginning {
  Time at;                      // From when the group's past can be judged.
  std::vector<Member> members;  // At that time, by id.
  bool at_work = false;         // It was, by then, and since when is not known.
  std::optional<Time> born_at;
  Duration absence{};  // It came back then from at least so long a one, and caught up.
};

// `owners` are its members as they last showed their assignments.
Beginning BeginningOf(const Cycle& cycle, const Group& group, const SharedArray<Member>& owners,
                      const GroupPast& past);

// Changes the members, which are sorted by id, as the record does.
void ApplyRecord(const GroupRecord& record, std::vector<Member>& members);

}  // namespace lagwatch
