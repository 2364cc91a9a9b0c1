// The alert state machine: pending, firing, resolved, and one page for one incident.
#pragma once

#include <optional>
#include <vector>

#include "rules/cycle.h"
#include "rules/finding.h"

namespace lagwatch {

struct Case {
  AlertKind kind = AlertKind::kLagGrowing;
  std::optional<Name> topic;
  const Policy* policy = nullptr;
  Finding finding;
};

// The findings of one cycle about one group, or about the cluster. What is not here is clear.
struct Docket {
  std::optional<Name> group;
  Duration observed{};
  std::vector<Case> cases;

  void Add(AlertKind kind, const std::optional<Name>& topic, const Policy& policy, Finding finding);
};

// Advances `book` by the docket, and adds its alerts to `out`, those just resolved among them.
void Settle(std::vector<AlertMemory>& book, Docket docket, const Cycle& cycle,
            std::vector<Alert>& out);

// Adds the book's alerts to `out` as they are, for when nothing is known.
void Hold(const std::vector<AlertMemory>& book, std::vector<Alert>& out);

}  // namespace lagwatch
