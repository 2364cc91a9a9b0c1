#include "model/report.h"

#include <array>

namespace lagwatch {

std::string_view ToString(PartitionProblem problem) {
  constexpr std::array kNames = {
      "none",       "no_leader",    "open_transaction", "stuck",           "hot",
      "no_commit",  "records_lost", "no_owner",         "commit_past_end", "commit_before_start",
      "redelivered"};
  return kNames.at(static_cast<std::size_t>(problem));
}

std::string_view ToString(Verdict verdict) {
  constexpr std::array kNames = {"critical", "warning", "pending", "unknown", "learning",
                                 "behind",   "healthy", "resting", "dormant", "ignored"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

}  // namespace lagwatch
