// Collects the findings about one group, topic or pair of them. A text is built only for a symptom
// that shows.
#pragma once

#include <memory>
#include <optional>

#include "rules/incidents/finding.h"
#include "rules/incidents/precedence.h"

namespace lagwatch {

class FindingSink {
 public:
  // It keeps references to `findings` and `policy`.
  FindingSink(Findings& findings, std::optional<Name> topic,
              const std::shared_ptr<const Policy>& policy)
      : findings_(findings), topic_(std::move(topic)), policy_(policy) {}

  const RuleSettings& settings(AlertKind kind) const { return (*policy_)[kind]; }

  // Adds a finding, under that kind or the next that is switched on. `explain` is called if it is
  // suspect or bad. Returns it until the next call, or null if it is clear or has no kind.
  template <typename Explainer>
  Finding* Add(AlertKind kind, Condition condition, Duration wait, Explainer explain) {
    if (condition == Condition::kClear) return nullptr;
    const std::optional<AlertKind> enabled = EnabledKind(kind, *policy_);
    if (!enabled) return nullptr;
    Finding& finding = findings_.findings.emplace_back(Finding{.kind = *enabled,
                                                               .topic = topic_,
                                                               .policy = policy_,
                                                               .condition = condition,
                                                               .wait = wait});
    if (condition >= Condition::kSuspect) finding.explanation = explain();
    return &finding;
  }

  template <typename Symptom, typename Explainer>
  Finding* Add(AlertKind kind, const Symptom& symptom, Explainer explain) {
    return Add(kind, symptom.condition, symptom.wait, explain);
  }

 private:
  Findings& findings_;
  std::optional<Name> topic_;
  const std::shared_ptr<const Policy>& policy_;
};

}  // namespace lagwatch
