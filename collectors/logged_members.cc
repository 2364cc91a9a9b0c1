#include "collectors/logged_members.h"

#include <thread>

#include "collectors/look_back/kafka_source.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Of one partition, for the groups on it.
struct Replay {
  Offset offset = kMostOffset;  // Where it starts, and then where it has ended.
  std::map<std::string, GroupKeys, std::less<>> groups;
};

void Run(PastSource& source, PartitionId partition, Replay& replay) {
  const auto wants = [&](std::string_view group) { return replay.groups.contains(group); };
  const auto take = [&](PastRecord& record) {
    auto* state = std::get_if<StateRecord>(&record.content);
    if (state == nullptr) return;
    state->offset = record.offset;
    ApplyInOrder(std::move(*state), replay.groups.find(record.group)->second);
  };
  replay.offset =
      source.Read(partition, replay.offset, std::nullopt, {.wants = wants, .take = take});
}

}  // namespace

struct LoggedMembers::Job {
  std::mutex mutex;  // Guards all below.
  std::map<PartitionId, Replay> done;
  std::string error;
  bool over = false;
};

void LoggedMembers::Reset() {
  std::exchange(stop_, {}).request_stop();
  job_.reset();
  failed_ = {};
}

void LoggedMembers::TakeReplays(std::span<KnownGroup* const> groups) {
  const std::shared_ptr<Job> job = job_;
  const std::scoped_lock lock(job->mutex);
  std::map<PartitionId, Replay> done = std::exchange(job->done, {});
  for (KnownGroup* known : groups) {
    const std::optional<PartitionId> partition = known->unlisted()->log.partition();
    const auto replay = partition ? done.find(*partition) : done.end();
    if (replay == done.end()) continue;
    const auto own = replay->second.groups.find(known->group().name.view());
    if (own == replay->second.groups.end()) continue;
    known->TakeReplay(std::move(own->second), replay->second.offset, context_.now());
  }
  if (!job->over) return;
  error_ = job->error;
  if (error_.empty()) {
    failed_ = {};
  } else {
    context_.problems.Count("members", "other");
    failed_.Refuse(context_);
  }
  job_.reset();
}

void LoggedMembers::StartReplays(std::span<KnownGroup* const> groups,
                                 const Credentials& credentials) {
  std::map<PartitionId, Replay> replays;
  for (const KnownGroup* known : groups) {
    const GroupLog& log = known->unlisted()->log;
    if (!log.needs_replay() || !log.partition() ||
        !topics_.LeaderOf(kOffsetsTopic, *log.partition()))
      continue;
    Replay& replay = replays[*log.partition()];
    replay.offset = std::min(replay.offset, log.read_until());
    replay.groups.emplace(known->group().name.view(), log.keys());
  }
  if (replays.empty()) return;
  job_ = std::make_shared<Job>();
  // Detached, since closing a client can wait on a frozen broker.
  std::thread([job = job_, replays = std::move(replays), credentials,
               clock = context_.options.clock, stop = stop_.get_token()]() mutable {
    std::optional<KafkaPastSource> source;
    std::string error;
    for (auto& [partition, replay] : replays) {
      try {
        Run(source ? *source : source.emplace(credentials, clock, stop), partition, replay);
        const std::scoped_lock lock(job->mutex);
        job->done[partition] = std::move(replay);
      } catch (const std::runtime_error& failure) {
        error = Printable(failure.what());
        if (stop.stop_requested()) break;
      }
    }
    const std::scoped_lock lock(job->mutex);
    job->error = std::move(error);
    job->over = true;
  }).detach();
}

void LoggedMembers::Follow(std::span<KnownGroup* const> groups, const TailBatch& batch,
                           const Credentials& credentials) {
  if (job_) TakeReplays(groups);
  const bool readable = batch.state != TailState::kOff && batch.state != TailState::kDenied;
  std::vector<std::string> hidden;
  for (KnownGroup* known : groups) {
    const std::optional<PartitionId> partition = known->unlisted()->log.partition();
    const auto coverage = partition ? batch.covered.find(*partition) : batch.covered.end();
    known->FollowLog(
        coverage != batch.covered.end() ? std::optional(coverage->second) : std::nullopt, readable,
        topics_.group_defaults(known->group().protocol));
    if (HidesMembers(known->group()) && !known->IsUnwatched())
      hidden.push_back(Printable(known->group().name.view()));
  }
  if (readable && !job_ && failed_.IsDue(context_)) StartReplays(groups, credentials);
  if (hidden.empty()) return;
  std::string why =
      "is still being read, or does not have their records where Apache Kafka puts them";
  if (!error_.empty()) why = "cannot be replayed: " + error_;
  if (!readable) why = "is not read";
  context_.problems.Note({.reason = std::string(ToString(
                              batch.state == TailState::kUp ? TailState::kStarting : batch.state)),
                          .feature = "logged_members",
                          .message = Say("The members of {} are not known, since "
                                         "__consumer_offsets {}. Their progress alone is judged.",
                                         ListOf(hidden), why)});
}

}  // namespace lagwatch
