#include "model/past.h"

#include <algorithm>
#include <array>

namespace lagwatch {

std::string_view ToString(LookBackState state) {
  constexpr std::array kNames = {"off", "reading", "done", "partial", "unread"};
  return kNames.at(static_cast<std::size_t>(state));
}

Duration PastStepOf(Duration interval, Duration window) {
  constexpr int kPollsInWindow = 30;
  return std::max(interval, window / kPollsInWindow);
}

}  // namespace lagwatch
