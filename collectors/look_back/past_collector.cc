#include "collectors/look_back/past_collector.h"

#include <condition_variable>
#include <map>
#include <thread>

#include "collectors/look_back/kafka_source.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Polling comes first. Looking back waits for it while it still learns of more groups.
constexpr int kPollsWithoutProgress = 3;
// What one snapshot may carry, so that neither memory nor a cycle's time grows with the cluster: in
// commits that are held, and in partitions' steps that the rules will take.
constexpr std::size_t kMostCommits = 100'000;
constexpr std::int64_t kMostSteps = 2'000'000;
constexpr std::int64_t kStepsForGroup = 16;

bool IsVisible(const Group& group) { return group.commits_at && group.described_at; }

// A scoped lagwatch asks for the offsets topic by name, and places its groups there a poll later.
bool AwaitsPlaces(const Snapshot& snapshot) {
  return snapshot.tail == TailState::kStarting && !snapshot.groups.empty() &&
         std::ranges::none_of(snapshot.groups,
                              [](const Group& one) { return one.offsets_partition.has_value(); });
}

// Whether every partition that has a leader, and that anybody reads, has told its end.
bool HasEnds(const Snapshot& snapshot) {
  return std::ranges::all_of(snapshot.topics, [](const Topic& topic) {
    return std::ranges::equal(
               topic.offsets, topic.layout,
               [](auto& offsets, auto& layout) { return offsets.end || !layout.leader; }) ||
           topic.offsets.empty();
  });
}

}  // namespace

struct PastCollector::Job {
  void Put(std::vector<GroupPast> new_pasts, std::vector<LogPast> new_logs, Duration step,
           const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    for (GroupPast& past : new_pasts) {
      std::int64_t partitions = kStepsForGroup;
      std::int64_t longest = past.steady_since ? 0 : (past.until - past.from) / step;
      for (const TopicPast& topic : past.topics) {
        partitions += std::ssize(topic.partitions);
        for (const PartitionPast& partition : topic.partitions) {
          commits += partition.commits.size();
          longest = std::max(longest, (past.until - partition.commits.front().at) / step);
        }
      }
      steps += partitions * longest;
      pasts.push_back(std::move(past));
    }
    for (LogPast& log : new_logs) logs[log.name] = std::move(log.ends);
    taken.wait(lock, stop, [&] { return commits < kMostCommits && steps < kMostSteps; });
  }

  std::mutex mutex;  // Guards all below.
  std::condition_variable_any taken;
  std::vector<GroupPast> pasts;
  std::map<Name, std::vector<PastEnd>> logs;
  std::size_t commits = 0;
  std::int64_t steps = 0;
  std::optional<PastOutcome> outcome;  // Once it is over.
  PastBudget left;
  Duration took{};
};

void PastCollector::Open(std::vector<Name> known) {
  if (listing_) {
    std::ranges::copy(served_, std::back_inserter(known));
    std::ranges::sort(known);
  }
  std::erase_if(known,
                [&](const Name& name) { return std::ranges::binary_search(awaited_, name); });
  served_ = std::move(known);
  listing_ = true;
  settled_ = false;
  progress_at_ = {};
  listed_at_.reset();
  if (!job_) budget_.reset();
}

void PastCollector::Reset() {
  std::exchange(stop_, {}).request_stop();
  job_.reset();
  served_.clear();
  Open({});
}

void PastCollector::Start(const Credentials& credentials, const Snapshot& snapshot,
                          std::vector<Group> groups) {
  const CollectorOptions& options = context_.options;
  if (!budget_) {
    budget_ = {.bytes = options.look_back_bytes};
    outcome_ = LookBackState::kDone;
  }
  PastRequest request = {.groups = std::move(groups),
                         .topics = snapshot.topics,
                         .logged = logged_(),
                         .look_back = options.look_back,
                         .step = options.past_step,
                         .window = options.window,
                         .may_read = options.offsets_topic != OffsetsTopicMode::kNever &&
                                     snapshot.tail != TailState::kDenied};
  job_ = std::make_shared<Job>();
  // Detached, since closing a client can wait on a frozen broker.
  std::thread([job = job_, request = std::move(request), credentials, clock = options.clock,
               budget = *budget_, stop = stop_.get_token()]() mutable {
    const Time began = clock();
    std::optional<KafkaPastSource> source;
    PastOutcome outcome;
    try {
      outcome = LookBackOnce(request, source.emplace(credentials, clock, stop), budget,
                             [&](std::vector<GroupPast> pasts, std::vector<LogPast> logs) {
                               job->Put(std::move(pasts), std::move(logs),
                                        PastStepOf(request.step, request.window), stop);
                             });
    } catch (const std::runtime_error& error) {
      outcome = {.state = LookBackState::kPartial, .problem = Printable(error.what())};
    }
    const std::scoped_lock lock(job->mutex);
    job->outcome = std::move(outcome);
    job->left = budget;
    job->took = clock() - began;
  }).detach();
}

void PastCollector::TakeResults(Snapshot& snapshot) {
  const std::shared_ptr<Job> job = job_;
  const std::scoped_lock lock(job->mutex);
  LookBack& look_back = snapshot.look_back;
  look_back.groups = std::exchange(job->pasts, {});
  std::ranges::sort(look_back.groups, {}, &GroupPast::name);
  for (auto& [name, ends] : std::exchange(job->logs, {})) {
    look_back.logs.push_back({.name = name, .ends = std::move(ends)});
  }
  job->commits = 0;
  job->steps = 0;
  job->taken.notify_all();
  if (!job->outcome) return;

  const auto& [state, problem, reach] = *job->outcome;
  const std::int64_t bytes = budget_->bytes - job->left.bytes;
  counts_.bytes += bytes;
  counts_.ends += budget_->ends - job->left.ends;
  counts_.took += job->took;
  budget_ = job->left;
  outcome_ = std::max(outcome_, state);
  job_.reset();
  if (!context_.options.log) return;
  std::string message = Say("Looked back {}: {} bytes in {}.", reach, bytes, job->took);
  if (state == LookBackState::kPartial) {
    message =
        Say("Looked back only in part, since {}. Some trouble that is under way may take its "
            "usual time to alert.",
            problem);
  } else if (state == LookBackState::kUnread) {
    message =
        Say("Looked back by records' ages alone, since {}. Rhythms, past rebalances and how "
            "long groups have run are not known.",
            problem);
  }
  const bool partial = state == LookBackState::kPartial;
  context_.options.log(partial ? CollectorLogLevel::kWarning : CollectorLogLevel::kInfo,
                       "look_back", message);
}

void PastCollector::Admit(const Credentials& credentials, const Snapshot& snapshot) {
  std::vector<Name> awaited;
  std::size_t ready = 0;
  for (const Group& group : snapshot.groups) {
    if (listing_ ? std::ranges::binary_search(served_, group.name)
                 : !std::ranges::binary_search(awaited_, group.name)) {
      continue;
    }
    awaited.push_back(group.name);
    ready += IsVisible(group) ? 1 : 0;
  }
  awaited_ = std::move(awaited);
  // Where groups are born all the time, no poll would be without a new one.
  const Duration patience = kPollsWithoutProgress * context_.poll_period;
  if (snapshot.groups_complete) listed_at_ = listed_at_.value_or(snapshot.at);
  if (listed_at_ && snapshot.at - *listed_at_ >= patience) EndListing();
  if (std::exchange(ready_, ready) != ready || progress_at_ == Time{}) progress_at_ = snapshot.at;
  const bool stalled = snapshot.at - progress_at_ >= patience;
  const bool whole = snapshot.groups_complete && ready == awaited_.size() && HasEnds(snapshot) &&
                     !AwaitsPlaces(snapshot);
  if (job_ || !(whole || stalled)) return;

  std::vector<Group> groups;
  std::erase_if(awaited_, [&](const Name& name) {
    const Group& group = *FindNamed(snapshot.groups, name.view());
    if (!IsVisible(group)) return false;
    if (listing_) served_.push_back(name);
    if (!group.members.empty() || !group.commits.empty()) groups.push_back(group);
    return true;
  });
  std::ranges::sort(served_);
  ready_ = 0;
  if (!groups.empty()) return Start(credentials, snapshot, std::move(groups));
  settled_ = true;
  if (snapshot.groups_complete) EndListing();
}

void PastCollector::EndListing() {
  listing_ = false;
  served_ = {};
}

void PastCollector::Fill(const Wanted& wanted, const Credentials& credentials, Snapshot& snapshot) {
  if (listing_ && !wanted.remembered.empty()) Open(wanted.remembered);
  if (context_.options.look_back == Duration{} && !job_) return;
  if (snapshot.metadata_at) {
    if (job_) TakeResults(snapshot);
    if (listing_ || !awaited_.empty()) Admit(credentials, snapshot);
  }
  settled_ = settled_ || (!listing_ && awaited_.empty());
  snapshot.look_back.state = job_ || !settled_ ? LookBackState::kReading : outcome_;
}

}  // namespace lagwatch
