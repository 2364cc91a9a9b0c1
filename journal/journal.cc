#include "journal/journal.h"

#include <pthread.h>

#include <condition_variable>
#include <ctime>
#include <deque>
#include <future>
#include <limits>
#include <mutex>
#include <thread>

#include "journal/folder.h"
#include "journal/segment.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr std::size_t kMostWaiting = 8;
// After a failure, wait this many cycles rather than copy the rule state in each.
constexpr int kCyclesBetweenTries = 5;
// Each is synced, so a storm's incidents are spread over some cycles, and hold no snapshot up.
constexpr std::size_t kIncidentsPerCycle = 64;
// This much CPU time is progress, and no mere waking up.
constexpr Duration kLeastWork = 200ms;

// A restart runs the rules over one segment, so a larger cluster gets shorter ones.
int SnapshotsPerSegment(const RuleState& state) {
  constexpr std::size_t kCommitsPerSegment = 4'000'000;
  std::size_t commits = 1;
  for (const GroupMemory& group : state.groups) {
    for (const GroupTopicMemory& topic : group.topics) commits += topic.commits.size();
  }
  return static_cast<int>(std::clamp<std::size_t>(kCommitsPerSegment / commits, 10, 120));
}

}  // namespace

// Only the writer's thread touches the volume, so that nobody else can hang on it. That thread
// shares this object, since it may be left behind.
class Journal::Impl {
 public:
  explicit Impl(JournalOptions options) : options_(std::move(options)) {}

  void Work() {
    std::unique_lock lock(mutex_);
    if (clockid_t clock{}; pthread_getcpuclockid(pthread_self(), &clock) == 0)
      writer_clock_ = clock;
    for (;;) {
      changed_.wait(lock, [&] { return closed_ || !jobs_.empty(); });
      if (closed_) break;
      std::function<void()> job = std::move(jobs_.front());
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      jobs_.pop_front();
      moved_at_ = Steady::now();
    }
    lock.unlock();
    folder_.reset();
  }

  // Returns whether the writer will end.
  bool Close() {
    const bool done = Flush();
    const std::scoped_lock lock(caller_mutex_, mutex_);
    closed_ = true;
    options_.warn = nullptr;
    changed_.notify_all();
    return done;
  }

  void Open() {
    Await([this] { Lock(); });
  }

  RuleState Restore(const Evaluator& evaluate) {
    if (!stats().up) return {};
    {
      const std::scoped_lock lock(caller_mutex_);
      evaluate_ = evaluate;
    }
    std::exception_ptr error = Try([this] { Read(); });
    std::unique_lock lock(caller_mutex_);
    evaluate_ = nullptr;
    Checkpoint restored = std::exchange(restored_, std::nullopt).value_or(Checkpoint{});
    lock.unlock();
    if (error) {
      Refuse(error);
      return {};
    }
    runs_ = std::move(restored.runs);
    return std::move(restored.state);
  }

  void Append(std::shared_ptr<const Snapshot> snapshot, const RuleState& state) {
    const std::string& cluster = snapshot->cluster_id;
    const bool other = !cluster.empty() && !state.cluster_id.empty() && cluster != state.cluster_id;
    std::unique_lock lock(mutex_);
    if (IsHung() || jobs_.size() >= kMostWaiting) {
      ++stats_.dropped_snapshots;
      stats_.errors += std::exchange(stats_.up, false) ? 1 : 0;
      wants_segment_ = true;
      lock.unlock();
      return WarnOf(Silence());
    }
    std::optional<Checkpoint> checkpoint;
    if (wants_segment_ || in_segment_ >= SnapshotsPerSegment(state) || other) {
      checkpoint = {.settings = settings_, .runs = runs_};
      if (!other) checkpoint->state = state;
      in_segment_ = 0;
      wants_segment_ = false;
    }
    ++in_segment_;
    Push([this, now = std::move(snapshot), start = std::move(checkpoint)] { Record(now, start); });
  }

  void Reconfigure(RecordedSettings settings) {
    const std::scoped_lock lock(mutex_);
    settings_ = std::move(settings);
    wants_segment_ = true;
  }

  const Runs& runs() const { return runs_; }

  void SetRuns(Runs runs) {
    const std::scoped_lock lock(mutex_);
    runs_ = std::move(runs);
    wants_segment_ = true;
  }

  IncidentFiles TakeFoundIncidents() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(found_, {});
  }

  void KeepIncidents(IncidentFiles files) {
    auto wanted = std::make_shared<const IncidentFiles>(std::move(files));
    const std::scoped_lock lock(mutex_);
    wanted_.swap(wanted);
    if (stats_.up && jobs_.size() <= 1) Push([this] { SaveIncidents(kIncidentsPerCycle); });
  }

  void SaveAllIncidents() {
    const std::scoped_lock lock(mutex_);
    if (wanted_) Push([this] { SaveIncidents(std::numeric_limits<std::size_t>::max()); });
  }

  // It sleeps, since a timed wait on a condition may follow the wall clock.
  bool Flush() const {
    for (;; std::this_thread::sleep_for(500us)) {
      const std::scoped_lock lock(mutex_);
      if (jobs_.empty() || IsHung()) return jobs_.empty();
    }
  }

  JournalStats stats() const {
    const std::scoped_lock lock(mutex_);
    JournalStats stats = stats_;
    stats.up = stats.up && !IsHung();
    return stats;
  }

 private:
  // These two need the mutex.
  bool IsHung() const {
    // A writer that computes, as on a large checkpoint with little CPU, does not hang.
    timespec used{};
    if (writer_clock_ && clock_gettime(*writer_clock_, &used) == 0) {
      const auto worked =
          std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
      if (worked - worked_ > kLeastWork) {
        worked_ = worked;
        moved_at_ = Steady::now();
      }
    }
    return !jobs_.empty() && Steady::now() - moved_at_ > options_.patience;
  }
  void Push(std::function<void()> job) {
    if (jobs_.empty()) moved_at_ = Steady::now();
    jobs_.push_back(std::move(job));
    changed_.notify_all();
  }

  std::string Silence() const { return Say("the volume of {} is not answering", options_.folder); }

  void Warn(const std::string& message) {
    const std::scoped_lock lock(caller_mutex_);
    if (options_.warn) options_.warn(message);
  }

  void WarnOf(std::string fault) {
    if (fault.ends_with('.')) fault.pop_back();
    Warn(Say("The journal is not being written: {}. Monitoring goes on.", fault));
  }

  // Runs a job on the writer's thread, and returns what it threw, or that it hangs.
  std::exception_ptr Try(std::function<void()> job) {
    const auto task = std::make_shared<std::packaged_task<void()>>(std::move(job));
    std::future<void> result = task->get_future();
    std::unique_lock lock(mutex_);
    Push([task] { (*task)(); });
    lock.unlock();
    try {
      if (!Flush()) throw JournalError(Silence());
      result.get();
    } catch (const std::exception&) {
      return std::current_exception();
    }
    return nullptr;
  }

  void Await(std::function<void()> job) {
    if (const std::exception_ptr error = Try(std::move(job))) Refuse(error);
  }

  void Refuse(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const std::exception& fault) {
      if (options_.required) throw JournalError(fault.what());
      WarnOf(fault.what());
      const std::scoped_lock lock(mutex_);
      stats_.up = false;
      ++stats_.errors;
    }
  }

  // The rest is for the writer's thread.

  void Lock() {
    folder_.emplace(options_.folder, [this](const std::string& message) { Warn(message); });
    incidents_.reset();
  }

  void LoadIncidents() {
    if (incidents_) return;
    saved_ = nullptr;
    incidents_.emplace(options_.folder, [this] {
      const std::scoped_lock lock(mutex_);
      moved_at_ = Steady::now();
    });
    IncidentFiles found = incidents_->Load([this](const std::string& message) { Warn(message); });
    const std::scoped_lock lock(mutex_);
    found_.merge(found);
  }

  void SaveIncidents(std::size_t most) {
    if (!folder_ || !folder_->IsInPlace()) return;
    try {
      LoadIncidents();
      std::unique_lock lock(mutex_);
      const std::shared_ptr<const IncidentFiles> wanted = wanted_;
      lock.unlock();
      if (wanted && wanted != saved_ && incidents_->Match(*wanted, most)) saved_ = wanted;
    } catch (const std::exception& error) {
      Warn(Say("Incidents are not being saved: {}. They are kept in memory.", error.what()));
      const std::scoped_lock lock(mutex_);
      ++stats_.errors;
    }
  }

  // It goes on only while Restore is still waiting.
  void Read() {
    LoadIncidents();
    bool wanted = true;
    bool found = false;
    const auto step = [&](const auto& take) {
      const std::scoped_lock lock(caller_mutex_, mutex_);
      wanted = evaluate_ != nullptr;
      if (wanted) take();
      moved_at_ = Steady::now();
    };
    const SegmentVisitor visitor = {
        .checkpoint =
            [&](Checkpoint checkpoint) {
              found = true;
              step([&] { restored_ = std::move(checkpoint); });
            },
        .snapshot = [&](const Snapshot& now) { step([&] { evaluate_(restored_->state, now); }); }};
    for (auto segments = ListSegments(options_.folder); wanted && !found && !segments.empty();
         segments.pop_back()) {
      if (const auto damage = ReadSegment(segments.back(), visitor)) Warn(*damage);
    }
  }

  void Record(const std::shared_ptr<const Snapshot>& snapshot,
              const std::optional<Checkpoint>& checkpoint) {
    std::optional<std::size_t> written;
    bool failed = false;
    try {
      written = Write(snapshot, checkpoint);
    } catch (const std::exception& error) {
      WarnOf(error.what());
      failed = true;
    }
    if (written) SaveIncidents(kIncidentsPerCycle);
    const std::optional<Time> oldest = folder_ ? folder_->Oldest() : std::nullopt;
    std::unique_lock lock(mutex_);
    const bool healed = written && !stats_.up;
    stats_.up = written.has_value();
    stats_.errors += failed ? 1 : 0;
    stats_.dropped_snapshots += written ? 0 : 1;
    stats_.written_bytes += written.value_or(0);
    stats_.oldest = oldest;
    stats_.disk_bytes = folder_ ? folder_->bytes() : 0;
    if (!written && in_segment_ >= kCyclesBetweenTries) wants_segment_ = true;
    if (written && folder_->segment_bytes() > options_.max_bytes / 4 && jobs_.size() == 1)
      wants_segment_ = true;
    lock.unlock();
    if (healed) Warn("The journal is being written again.");
  }

  // Nothing, if there is no segment to add to.
  std::optional<std::size_t> Write(const std::shared_ptr<const Snapshot>& snapshot,
                                   const std::optional<Checkpoint>& checkpoint) {
    const std::shared_ptr<const Snapshot> previous = std::exchange(previous_, nullptr);
    if (folder_ && !folder_->IsInPlace()) {
      folder_.reset();
      const std::string fault = Say("{} was deleted, renamed or replaced", options_.folder);
      if (!checkpoint) throw JournalError(fault);
      Warn(fault + ". The journal starts afresh there.");
    }
    if (!checkpoint && !previous) return std::nullopt;
    if (!folder_) Lock();
    folder_->KeepOnly(snapshot->cluster_id, snapshot->at);
    std::string bytes;
    if (checkpoint) {
      const bool by_age = TrustsClock(checkpoint->runs, snapshot->at);
      // This leaves room for the new segment.
      folder_->Prune(options_.max_bytes * 7 / 10,
                     by_age ? std::optional(options_.max_age) : std::nullopt);
      bytes = SegmentOpening(*checkpoint) + SegmentRecord(*snapshot, {});
      folder_->StartSegment(bytes);
    } else if (folder_->has_segment()) {
      bytes = SegmentRecord(*snapshot, *previous);
      folder_->Append(bytes);
    } else {
      return std::nullopt;
    }
    previous_ = snapshot;
    return bytes.size();
  }

  JournalOptions options_;
  RecordedSettings settings_ = options_.settings;
  Runs runs_;

  std::mutex caller_mutex_;  // Guards `options_.warn` and these, which the caller can take back.
  Evaluator evaluate_;
  std::optional<Checkpoint> restored_;

  mutable std::mutex mutex_;  // Guards these.
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  // The first is under way.
  mutable Steady::time_point moved_at_;     // When that last made progress.
  std::optional<clockid_t> writer_clock_;
  mutable std::chrono::nanoseconds worked_{};
  int in_segment_ = 0;
  bool wants_segment_ = true;
  bool closed_ = false;
  JournalStats stats_;
  IncidentFiles found_;
  std::shared_ptr<const IncidentFiles> wanted_;

  // The writer's own.
  std::optional<StateFolder> folder_;
  std::optional<IncidentFolder> incidents_;     // Within that folder, once it has been read.
  std::shared_ptr<const IncidentFiles> saved_;  // What it last matched.
  std::shared_ptr<const Snapshot> previous_;    // Null unless the last write worked.
};

Journal::Journal(JournalOptions options)
    : impl_(std::make_shared<Impl>(std::move(options))), writer_([impl = impl_] { impl->Work(); }) {
  try {
    impl_->Open();
  } catch (const JournalError&) {
    Close();
    throw;
  }
}

Journal::~Journal() { Close(); }
void Journal::Close() { impl_->Close() ? writer_.join() : writer_.detach(); }

RuleState Journal::Restore(const Evaluator& evaluate) { return impl_->Restore(evaluate); }
void Journal::Append(std::shared_ptr<const Snapshot> snapshot, const RuleState& state) {
  impl_->Append(std::move(snapshot), state);
}
void Journal::Reconfigure(RecordedSettings settings) { impl_->Reconfigure(std::move(settings)); }
const Runs& Journal::runs() const { return impl_->runs(); }
void Journal::SetRuns(Runs runs) { impl_->SetRuns(std::move(runs)); }
IncidentFiles Journal::TakeFoundIncidents() { return impl_->TakeFoundIncidents(); }
void Journal::KeepIncidents(IncidentFiles files) { impl_->KeepIncidents(std::move(files)); }
void Journal::Flush() {
  impl_->SaveAllIncidents();
  impl_->Flush();
}
JournalStats Journal::stats() const { return impl_->stats(); }

}  // namespace lagwatch
