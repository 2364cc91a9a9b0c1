#include "daemon/alertmanager/replica_clock.h"

#include <algorithm>

namespace lagwatch::alertmanager {
namespace {

using namespace std::chrono_literals;

// Less than this delays a resolve by no more than the three polls for which it is held anyway.
constexpr Duration kLeastSkew = 30s;
// A Date header is rounded down to this.
constexpr Duration kDateStep = 1s;

}  // namespace

void ReplicaClock::NoteReply(std::optional<Time> date, Moment asked, Moment answered) {
  measured_at_ = answered;
  skew_ = {};
  if (!date) return;
  // The reply was dated at some moment of the exchange, so a slow one shows no skew.
  const Duration took = std::chrono::ceil<Duration>(answered.steady - asked.steady);
  const Duration skew = std::clamp(answered.wall, *date, *date + kDateStep + took) - answered.wall;
  if (abs(skew) >= kLeastSkew) skew_ = skew;
}

bool ReplicaClock::IsKnown(Moment now) const {
  if (!measured_at_) return false;
  const Duration passed = std::chrono::floor<Duration>(now.steady - measured_at_->steady);
  return abs(now.wall - measured_at_->wall - passed) < kLeastSkew;
}

}  // namespace lagwatch::alertmanager
