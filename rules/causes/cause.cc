#include "rules/causes/cause.h"

#include <array>

namespace lagwatch {

std::string_view ToString(Cause cause) {
  constexpr std::array kNames = {"unknown",
                                 "slow_consumers",
                                 "input_surge",
                                 "fewer_members",
                                 "not_catching_up",
                                 "skewed_input",
                                 "slow_member",
                                 "poison_record",
                                 "member_stalled",
                                 "hung_handler",
                                 "no_owner",
                                 "mixed_subscriptions",
                                 "rewind_loop",
                                 "no_commit",
                                 "no_members",
                                 "poll_timeout",
                                 "session_timeout",
                                 "member_restarts",
                                 "duplicate_instance_id",
                                 "same_members",
                                 "coordinator",
                                 "busy_member",
                                 "max_lag",
                                 "max_delay",
                                 "retention",
                                 "offsets_retention",
                                 "open_transaction",
                                 "reset",
                                 "too_few_partitions",
                                 "dead_letters",
                                 "diverted",
                                 "no_input",
                                 "slow_follower",
                                 "broker_down",
                                 "last_replica",
                                 "replicas_out_of_sync",
                                 "no_leader",
                                 "not_ready",
                                 "delivery_limit",
                                 "rejected"};
  static_assert(kNames.size() == static_cast<std::size_t>(kLastCause) + 1);
  return kNames.at(static_cast<std::size_t>(cause));
}

bool IsCause(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(kLastCause); ++i) {
    if (ToString(static_cast<Cause>(i)) == name) return true;
  }
  return false;
}

}  // namespace lagwatch
