#include "model/timeline.h"

#include <array>

namespace lagwatch {

std::string_view ToString(TimelineEvent::Kind kind) {
  constexpr std::array kNames = {"joined", "left", "generation", "state", "assigned"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Member MemberOf(const TimelineEvent& event) {
  return {.id = event.member_id,
          .instance_id = event.instance_id,
          .client_id = event.client_id,
          .host = event.host};
}

}  // namespace lagwatch
