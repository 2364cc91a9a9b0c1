#include "rules/lag_history.h"

#include <limits>

namespace lagwatch {
namespace {

void Absorb(LagSample& later, const LagSample& earlier) {
  later.floor = std::min(later.floor, earlier.floor);
  later.delay = std::min(later.delay, earlier.delay);
}

// Merges the two neighbours that are shortest, relative to their age.
void Thin(std::vector<LagSample>& samples, Duration window) {
  std::size_t best = 0;
  double least = std::numeric_limits<double>::max();
  for (std::size_t i = 1; i + 1 < samples.size(); ++i) {
    const double cost = Seconds(samples[i + 1].at - samples[i - 1].at) /
                        Seconds(samples.back().at - samples[i + 1].at + window / 2);
    if (cost < least) {
      least = cost;
      best = i;
    }
  }
  Absorb(samples[best + 1], samples[best]);
  samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(best));
}

// The least floor of the samples that ended in (from, to].
std::optional<std::int64_t> FloorIn(const GroupTopicMemory& memory, Time from, Time to) {
  std::optional<std::int64_t> least;
  const auto take = [&](const LagSample& sample) {
    if (sample.at > std::max(from, *memory.trend_from) && sample.at <= to) {
      least = std::min(least.value_or(sample.floor), sample.floor);
    }
  };
  for (const LagSample& sample : memory.history) take(sample);
  if (memory.open_sample) take(*memory.open_sample);
  return least;
}

Duration MinDelay(const Cycle& cycle, const RuleSettings& settings) {
  return settings.min_delay.value_or(cycle.Windows(0.2));
}

}  // namespace

void RecordLag(const GroupProgress& group, TopicProgress& topic) {
  const Cycle& cycle = group.cycle;
  GroupTopicMemory& memory = *topic.memory;
  if (!group.memory.life.alive) return;
  if (topic.fresh) {
    LagSample sample = {.at = cycle.now(),
                        .lag = topic.backlog,
                        .floor = topic.floor,
                        .delay = topic.delay,
                        .produced = memory.produced,
                        .consumed = memory.consumed};
    if (memory.open_sample) Absorb(sample, *memory.open_sample);
    memory.open_sample = sample;
    if (memory.history.empty() || sample.at - memory.history.back().at >= cycle.Windows(0.095)) {
      std::vector<LagSample> samples;
      samples.reserve(memory.history.size() + 1);
      for (const LagSample& old : memory.history) {
        if (sample.at - old.at < cycle.Windows(288)) samples.push_back(old);
      }
      while (samples.size() >= cycle.most_samples) Thin(samples, cycle.options.window);
      samples.push_back(sample);
      memory.history = SharedArray<LagSample>(std::move(samples));
      memory.open_sample.reset();
    }
  }

  const Duration gap = topic.commit_gap.value_or(Duration{});
  const Time from = cycle.now() - std::max(cycle.options.window, 3 * gap);
  const LagSample* base = nullptr;
  for (const LagSample& sample : memory.history) {
    if (base == nullptr || sample.at <= from) base = &sample;
  }
  if (base != nullptr && cycle.now() - base->at >= std::max(cycle.Windows(0.2), 2 * gap)) {
    topic.consume_rate =
        static_cast<double>(memory.consumed - base->consumed) / Seconds(cycle.now() - base->at);
  }
}

bool IsBehind(const Cycle& cycle, const TopicProgress& topic, const RuleSettings& settings) {
  return topic.floor > 0 && topic.floor >= settings.min_lag.value_or(100) &&
         topic.delay >= MinDelay(cycle, settings);
}

LagTrend TrendOf(const GroupProgress& group, const TopicProgress& topic,
                 const RuleSettings& settings) {
  const Cycle& cycle = group.cycle;
  const GroupTopicMemory& memory = *topic.memory;
  if (topic.complete && topic.backlog <= kMarkerLag) return {.trend = Trend::kKeepingUp};
  if (!memory.trend_from || !topic.commit_gap) return {};
  if (!IsBehind(cycle, topic, settings)) {
    // Half the floors, so that an alert does not flap around them.
    const bool far_below = topic.floor * 2 < settings.min_lag.value_or(100) ||
                           topic.delay * 2 < MinDelay(cycle, settings);
    return {.trend = far_below && topic.complete ? Trend::kKeepingUp : Trend::kWavering};
  }

  const auto floor = static_cast<double>(topic.floor);
  const double per_second = floor / std::max(Seconds(topic.delay), 1e-3);
  const auto step = static_cast<std::int64_t>(
      std::max({1.0, floor / 100, per_second * Seconds(MinDelay(cycle, settings)) / 8}));
  const auto floor_ago = [&](Duration span, int spans) {
    return FloorIn(memory, cycle.now() - (span * (spans + 1)), cycle.now() - (span * spans));
  };
  const Duration shortest = std::max(cycle.Windows(0.5), Scaled(*topic.commit_gap, 1.2));

  const auto last = floor_ago(2 * shortest, 0);
  const auto before = floor_ago(2 * shortest, 1);
  const auto earlier = floor_ago(2 * shortest, 2);
  if (last && before && *last + step <= *before) {
    const bool lasting = earlier && *before + step <= *earlier && topic.complete;
    return {.trend = lasting ? Trend::kKeepingUp : Trend::kWavering};
  }
  // Slow growth shows only over long spans, and fast growth should not wait for them.
  for (Duration span = shortest; span <= 32 * shortest; span *= 2) {
    const auto third = floor_ago(span, 0);
    const auto second = floor_ago(span, 1);
    const auto first = floor_ago(span, 2);
    if (!first || !second || !third) continue;
    // A floor that is measured once per commit stands still in between.
    const std::int64_t lately = *topic.commit_gap * 4 > span ? 0 : step;
    if (*first + step <= *second && *second + step <= *third && *third + lately <= topic.floor) {
      return {.trend = Trend::kRising, .from = *second, .over = 2 * span};
    }
  }
  const auto long_ago = floor_ago(2 * shortest, 4);
  const bool level = long_ago && last && *last < *long_ago + step && topic.complete;
  return {.trend = level ? Trend::kKeepingUp : Trend::kWavering};
}

}  // namespace lagwatch
