// An alert's identity in Alertmanager and Prometheus.
#pragma once

#include "model/alert.h"
#include "model/rule_options.h"

namespace lagwatch {

Labels LabelsOf(const Alert& alert, const Policy& policy, const RuleOptions& options);

}  // namespace lagwatch
