// Brings a rule state that an older format held up to what the rules expect now.
#pragma once

#include "model/rule_state.h"

namespace lagwatch {

// Fills in what format 1 did not store, from what it did.
void MigrateFromFormat1(RuleState& state);

}  // namespace lagwatch
