#include "model/alert.h"

#include <array>

namespace lagwatch {

std::string_view ToString(AlertPhase phase) {
  constexpr std::array kNames = {"pending", "firing", "resolved"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string DescriptionOf(const Alert& alert) {
  const Explanation& text = alert.explanation;
  return text.evidence + (text.evidence.empty() || text.advice.empty() ? "" : " ") + text.advice;
}

}  // namespace lagwatch
