// An alert as Alertmanager's API v2 takes it.
#pragma once

#include <string>

#include "daemon/alertmanager/board.h"

namespace lagwatch::alertmanager {

// One JSON object. `posting` gives the options and the wall clock's offset, and `skew` is how far
// the receiver's clock seems to be ahead of that one.
std::string RenderAlert(const Alert& alert, const Posting& posting, Time wall_now, Duration skew);

}  // namespace lagwatch::alertmanager
