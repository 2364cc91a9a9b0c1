#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectLagHigh(const GroupProgress& group, const TopicProgress& topic) {
  const RuleSettings& settings = (*topic.policy)[AlertKind::kLagHigh];
  if (!settings.max_lag && !settings.max_delay) return Finding::Clear();
  const bool too_many = settings.max_lag && topic.backlog > *settings.max_lag;
  const bool too_old = settings.max_delay && topic.age && topic.age->value > *settings.max_delay;
  if (!too_many && !too_old) {
    const bool age_known = !settings.max_delay || (topic.age && !topic.age->lower_bound);
    return topic.complete && age_known ? Finding::Clear() : Finding::Unclear();
  }
  return {
      .condition = Condition::kBad,
      .wait = group.cycle.WaitOf(settings, 1),
      .explanation = {
          .cause = too_old ? "max_delay" : "max_lag",
          .summary = Say("{} is over its limit of {} on {}.", group.name(),
                         too_old ? Word(*settings.max_delay) : CountOf(*settings.max_lag, "record"),
                         topic.name()),
          .evidence = Say("It has {} waiting. Producers write {} records a second, and it reads "
                          "{}.{}",
                          CountOf(topic.backlog, "record"), topic.input_rate,
                          topic.consume_rate.value_or(0), SayAge("It is", topic.age)),
          .advice = "If it is not catching up fast enough, add consumers or speed up the "
                    "handler."}};
}

}  // namespace lagwatch
