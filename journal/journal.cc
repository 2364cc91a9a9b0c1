#include "journal/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "journal/segment.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostWaiting = 8;

// A restart runs the rules over one segment, so a larger cluster gets shorter ones.
int SnapshotsPerSegment(const RuleState& state) {
  constexpr std::size_t kCommitsPerSegment = 4'000'000;
  std::size_t commits = 1;
  for (const GroupMemory& group : state.groups) {
    for (const GroupTopicMemory& topic : group.topics) commits += topic.commits.size();
  }
  return static_cast<int>(std::clamp<std::size_t>(kCommitsPerSegment / commits, 10, 120));
}

class File {
 public:
  File(const fs::path& path, int flags)
      : path_(path), fd_(open(path.c_str(), flags | O_CLOEXEC, 0640)) {
    if (fd_ < 0) Fail();
  }
  ~File() { close(fd_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  bool TryLock() const { return flock(fd_, LOCK_EX | LOCK_NB) == 0; }
  void Sync() const { fdatasync(fd_); }
  void Write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(fd_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) Fail();
      bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
  }

 private:
  [[noreturn]] void Fail() const {
    throw JournalError(
        Say("cannot use {}: {}", path_.string(), std::generic_category().message(errno)));
  }

  fs::path path_;
  int fd_;
};

fs::path MakeFolder(const fs::path& folder) {
  std::error_code reported_when_opened;
  fs::create_directories(folder, reported_when_opened);
  return folder;
}

struct Job {
  std::shared_ptr<const Snapshot> snapshot;
  std::optional<Checkpoint> checkpoint;  // Starts a new segment.
  std::string set_aside_as;
};

}  // namespace

class Journal::Impl {
 public:
  explicit Impl(JournalOptions options)
      : options_(std::move(options)),
        folder_(options_.folder),
        lock_(MakeFolder(folder_), O_RDONLY | O_DIRECTORY) {
    if (!lock_.TryLock()) {
      throw JournalError(
          Say("another lagwatch is using {}. Give each its own state folder.", options_.folder));
    }
    if (access(folder_.c_str(), W_OK) != 0)
      throw JournalError(Say("cannot write to {}", options_.folder));
    const std::vector<fs::path> segments = ListSegments(folder_);
    if (!segments.empty()) ReadSegment(segments.back(), {.checkpoint = [](const Checkpoint&) {}});
    writer_ = std::jthread([this](const std::stop_token& stop) { Work(stop); });
  }

  RuleState Restore(const std::function<void(RuleState&, const Snapshot&)>& evaluate) {
    std::optional<RuleState> state;
    for (std::vector<fs::path> segments = ListSegments(folder_); !state && !segments.empty();
         segments.pop_back()) {
      const auto damage = ReadSegment(
          segments.back(),
          {.checkpoint = [&](Checkpoint checkpoint) { state = std::move(checkpoint.state); },
           .snapshot = [&](const Snapshot& snapshot) { evaluate(*state, snapshot); }});
      if (damage) Warn(*damage);
    }
    return std::move(state).value_or(RuleState{});
  }

  void Append(std::shared_ptr<const Snapshot> snapshot, RuleState& state) {
    Job job = {.snapshot = std::move(snapshot)};
    const std::string& cluster = job.snapshot->cluster_id;
    if (!cluster.empty() && !state.cluster_id.empty() && cluster != state.cluster_id) {
      job.set_aside_as =
          "other-cluster-" + std::to_string(job.snapshot->at.time_since_epoch().count());
      state = {};
    }
    const std::scoped_lock lock(mutex_);
    if (jobs_.size() >= kMostWaiting && job.set_aside_as.empty()) {
      ++stats_.dropped_snapshots;
      wants_segment_ = true;
      return;
    }
    if (wants_segment_ || in_segment_ >= SnapshotsPerSegment(state) || !job.set_aside_as.empty()) {
      job.checkpoint = {.settings = options_.settings, .state = state};
      in_segment_ = 0;
      wants_segment_ = false;
    }
    ++in_segment_;
    jobs_.push_back(std::move(job));
    changed_.notify_all();
  }

  void Reconfigure(RecordedSettings settings) {
    const std::scoped_lock lock(mutex_);
    options_.settings = std::move(settings);
    wants_segment_ = true;
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return jobs_.empty(); });
  }

  JournalStats stats() const {
    const std::scoped_lock lock(mutex_);
    return stats_;
  }

 private:
  void Warn(const std::string& message) const {
    if (options_.warn) options_.warn(message);
  }

  void Work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
      const Job job = std::move(jobs_.front());
      lock.unlock();
      std::optional<std::size_t> written;
      bool failed = false;
      try {
        written = Write(job);
      } catch (const std::runtime_error& error) {
        Warn(Say("The journal is not being written: {}. Monitoring goes on.", error.what()));
        Abandon();
        failed = true;
      }
      lock.lock();
      stats_.up = written.has_value();
      stats_.errors += failed ? 1 : 0;
      stats_.dropped_snapshots += written ? 0 : 1;
      stats_.written_bytes += written.value_or(0);
      stats_.disk_bytes = older_bytes_ + segment_bytes_;
      // After a failure, wait a few cycles rather than copy the rule state in each.
      if (!written && in_segment_ >= 5) wants_segment_ = true;
      if (segment_ && segment_bytes_ > options_.max_bytes / 4 && jobs_.size() == 1)
        wants_segment_ = true;
      jobs_.pop_front();
      changed_.notify_all();
    }
  }

  // Nothing, if there is no segment to add to.
  std::optional<std::size_t> Write(const Job& job) {
    if (!job.set_aside_as.empty()) SetAside(folder_ / job.set_aside_as);
    std::string bytes;
    if (job.checkpoint) {
      segment_.reset();
      segment_bytes_ = 0;
      previous_ = std::make_shared<const Snapshot>();
      Prune();
      path_ = NextSegment(folder_);
      segment_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
      bytes = SegmentOpening(*job.checkpoint);
    }
    if (!segment_) return std::nullopt;
    bytes += SegmentRecord(*job.snapshot, *previous_);
    segment_->Write(bytes);
    if (job.checkpoint) segment_->Sync();
    previous_ = job.snapshot;
    segment_bytes_ += bytes.size();
    return bytes.size();
  }

  // Takes back a write that failed half-way.
  void Abandon() {
    if (!segment_) return;
    segment_.reset();
    std::error_code ignored;
    fs::resize_file(path_, segment_bytes_, ignored);
    if (segment_bytes_ == 0) fs::remove(path_, ignored);
  }

  void SetAside(const fs::path& aside) {
    fs::create_directories(aside);
    for (const fs::path& segment : ListSegments(folder_))
      fs::rename(segment, aside / segment.filename());
    Warn(
        Say("The journal was of another Kafka cluster, and has been moved to {}.", aside.string()));
  }

  // Leaves room for the next segment. The newest always stays: a restart needs it.
  void Prune() {
    const std::vector<fs::path> segments = ListSegments(folder_);
    older_bytes_ = 0;
    bool full = false;
    for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
      const std::uint64_t size = fs::file_size(*segment);
      const auto age = fs::file_time_type::clock::now() - fs::last_write_time(*segment);
      full = segment != segments.rbegin() &&
             (full || older_bytes_ + size > options_.max_bytes * 7 / 10 || age > options_.max_age);
      if (full) fs::remove(*segment);
      older_bytes_ += full ? 0 : size;
    }
  }

  JournalOptions options_;
  const fs::path folder_;
  const File lock_;

  mutable std::mutex mutex_;  // Guards the settings, and these.
  std::condition_variable_any changed_;
  std::deque<Job> jobs_;
  int in_segment_ = 0;
  bool wants_segment_ = true;
  JournalStats stats_;

  // The writer's own.
  std::optional<File> segment_;
  fs::path path_;
  std::shared_ptr<const Snapshot> previous_;
  std::uint64_t segment_bytes_ = 0;
  std::uint64_t older_bytes_ = 0;
  std::jthread writer_;
};

Journal::Journal(JournalOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Journal::~Journal() = default;

RuleState Journal::Restore(const std::function<void(RuleState&, const Snapshot&)>& evaluate) {
  return impl_->Restore(evaluate);
}
void Journal::Append(std::shared_ptr<const Snapshot> snapshot, RuleState& state) {
  impl_->Append(std::move(snapshot), state);
}
void Journal::Reconfigure(RecordedSettings settings) { impl_->Reconfigure(std::move(settings)); }
void Journal::Flush() { impl_->Flush(); }
JournalStats Journal::stats() const { return impl_->stats(); }

}  // namespace lagwatch
