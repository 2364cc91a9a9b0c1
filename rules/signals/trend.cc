#include "rules/signals/trend.h"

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

void NoteGap(const Cycle& cycle, GroupTopicMemory& memory) {
  if (memory.history.empty()) return;
  const Time last = memory.open_sample.value_or(memory.history.back()).at;
  if (!cycle.IsGap(last, cycle.now())) return;
  std::vector<Gap> gaps = memory.gaps.Copy();
  gaps.push_back({.from = last, .to = cycle.now()});
  std::erase_if(gaps, [&](const Gap& gap) { return gap.to < memory.history.front().at; });
  KeepLongestGaps(gaps);
  memory.gaps = SharedArray(std::move(gaps));
}

}  // namespace

void KeepLongestGaps(std::vector<Gap>& gaps) {
  const auto length = [](const Gap& gap) { return gap.to - gap.from; };
  while (gaps.size() > kMostGaps) {
    gaps.erase(std::ranges::min_element(gaps.begin(), gaps.end() - 1, {}, length));
  }
}

std::size_t MostSamples(const RuleState& state, const RuleOptions& options) {
  std::size_t series = 1;
  for (const GroupMemory& group : state.groups) {
    series += group.life.alive ? group.topics.size() : 0;
  }
  return std::clamp(options.history_bytes * 2 / 3 / sizeof(LagSample) / series, kFewestSamples,
                    kMostPoints);
}

void FollowTrend(const GroupFacts& group, const TopicFacts& topic, std::size_t most_samples,
                 GroupTopicMemory& memory) {
  const Cycle& cycle = group.cycle;
  if (!topic.fresh) return;
  NoteGap(cycle, memory);
  const auto kept = static_cast<float>(
      std::max(0.0, 1 - (Seconds(group.observed) / Seconds(cycle.options.window))));
  for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
    float& peak = memory.commits[i].peak;
    peak = std::max(static_cast<float>(topic.partitions[i].floor), peak * kept);
  }

  LagSample sample = {.at = cycle.now(),
                      .lag = topic.backlog,
                      .floor = topic.floor,
                      .delay = topic.delay,
                      .produced = memory.produced,
                      .consumed = memory.consumed};
  if (memory.open_sample) Absorb(sample, *memory.open_sample);
  memory.open_sample = sample;
  if (!memory.history.empty() && sample.at - memory.history.back().at < cycle.Of(kSamplePeriod)) {
    return;
  }
  const Time oldest = sample.at - cycle.Of(kDay);
  std::vector<LagSample> samples;
  samples.reserve(memory.history.size() + 1);
  for (const LagSample& old : memory.history) {
    if (old.at > oldest) samples.push_back(old);
  }
  while (samples.size() >= most_samples) Thin(samples, cycle.options.window);
  samples.push_back(sample);
  memory.history = SharedArray<LagSample>(std::move(samples));
  memory.open_sample.reset();
}

std::optional<Low> LowIn(const GroupTopicMemory& memory, Time from, Time to) {
  std::optional<Low> low;
  const auto take = [&](const LagSample& sample) {
    if (sample.at <= from || sample.at > to) return;
    if (!low) low = {.floor = sample.floor, .delay = sample.delay};
    low = {.floor = std::min(low->floor, sample.floor),
           .delay = std::min(low->delay, sample.delay)};
  };
  for (const LagSample& sample : memory.history) take(sample);
  if (memory.open_sample) take(*memory.open_sample);
  return low;
}

std::int64_t HighSince(const GroupTopicMemory& memory, Time from) {
  std::int64_t high = 0;
  for (const LagSample& sample : memory.history) {
    if (sample.at > from) high = std::max(high, sample.lag);
  }
  return high;
}

std::optional<double> ConsumeRateOf(const Cycle& cycle, const GroupTopicMemory& memory,
                                    Duration gap) {
  if (memory.history.empty()) return std::nullopt;
  const Time from = cycle.now() - std::max(cycle.options.window, kRateGaps * gap);
  const LagSample* base = std::ranges::upper_bound(memory.history, from, {}, &LagSample::at);
  if (base != memory.history.begin()) --base;
  const Duration span = cycle.now() - base->at;
  if (span < std::max(cycle.Of(kMinDelay), 2 * gap)) return std::nullopt;
  return static_cast<double>(memory.consumed - base->consumed) / Seconds(span);
}

}  // namespace lagwatch
