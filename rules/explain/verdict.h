// A verdict's reason, in a sentence.
#pragma once

#include <string>

#include "rules/verdict.h"

namespace lagwatch {

std::string Explain(const GroupFacts& group, const Assessment& assessment);

}  // namespace lagwatch
