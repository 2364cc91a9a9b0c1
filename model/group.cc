#include "model/group.h"

#include <array>

namespace lagwatch {

std::string_view ToString(GroupProtocol protocol) {
  constexpr std::array kNames = {"unknown", "classic", "consumer", "simple"};
  return kNames.at(static_cast<std::size_t>(protocol));
}

std::string_view ToString(GroupState state) {
  constexpr std::array kNames = {
      "Unknown",     "Empty", "Stable", "PreparingRebalance", "CompletingRebalance",
      "Reconciling", "Dead"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace lagwatch
