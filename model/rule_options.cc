#include "model/rule_options.h"

namespace lagwatch {

std::string_view ToString(Expect expect) {
  constexpr std::array kNames = {"auto", "always", "intermittent", "ignore"};
  return kNames.at(static_cast<std::size_t>(expect));
}

}  // namespace lagwatch
