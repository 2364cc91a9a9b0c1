// Advice that depends on the cause alone. It has no figure and no member's name, so a series can
// carry it to the Prometheus rules.
#pragma once

#include <string_view>

namespace lagwatch {

// `cause` is as an alert has it.
std::string_view GeneralAdviceOn(std::string_view cause);

}  // namespace lagwatch
