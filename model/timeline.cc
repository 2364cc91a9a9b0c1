#include "model/timeline.h"

#include <array>

namespace lagwatch {

std::string_view ToString(TimelineEvent::Kind kind) {
  constexpr std::array kNames = {"joined", "left", "generation", "state", "assigned"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace lagwatch
