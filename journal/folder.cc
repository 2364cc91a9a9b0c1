#include "journal/folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "journal/segment.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;

fs::path MakeFolder(const fs::path& folder) {
  std::error_code reported_when_opened;
  fs::create_directories(folder, reported_when_opened);
  return folder;
}

std::uint64_t SizeOf(const fs::path& segment) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(segment, error);
  return error ? 0 : size;
}

// A run's first checkpoint is from before it had heard of any cluster.
std::string ClusterOf(const fs::path& folder) {
  std::string id;
  for (auto segments = ListSegments(folder); id.empty() && !segments.empty(); segments.pop_back()) {
    SegmentVisitor visitor = {
        .checkpoint = [&](Checkpoint checkpoint) { id = std::move(checkpoint.state.cluster_id); }};
    ReadSegment(segments.back(), visitor);
    if (!id.empty()) break;
    visitor.snapshot = [&](const Snapshot& snapshot) {
      if (!snapshot.cluster_id.empty()) id = snapshot.cluster_id;
    };
    ReadSegment(segments.back(), visitor);
  }
  return id;
}

std::optional<Time> BeginningOf(const fs::path& segment) {
  std::optional<Time> at;
  const auto take = [&](const Checkpoint& checkpoint) {
    at = checkpoint.state.at;
    if (checkpoint.runs.empty()) return;
    const Run& run = checkpoint.runs.back();
    at = std::max(at.value_or(run.from), run.from) + run.wall_offset;
  };
  try {
    ReadSegment(segment, {.checkpoint = take});
  } catch (const JournalError&) {
    return std::nullopt;
  }
  return at;
}

// How many of the oldest segments are too old. A wrong clock may have dated any of them: so a time
// in the future says nothing, and no segment is older than one that was written before it.
std::size_t CountExpired(const std::vector<fs::path>& segments, Duration max_age) {
  const auto now = std::chrono::floor<Duration>(fs::file_time_type::clock::now());
  std::size_t expired = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    std::error_code error;
    const auto written = std::chrono::floor<Duration>(fs::last_write_time(segments[i], error));
    if (error || written > now + std::chrono::minutes(1)) continue;
    if (now - written <= max_age) break;
    expired = i + 1;
  }
  return expired;
}

}  // namespace

StateFolder::StateFolder(fs::path path, Warn warn)
    : path_(std::move(path)),
      warn_(std::move(warn)),
      lock_(MakeFolder(path_), O_RDONLY | O_DIRECTORY) {
  if (!lock_.TryLock()) {
    throw JournalError(
        Say("another lagwatch is using {}. Give each its own state folder.", path_.string()));
  }
  RequireUsable();
  cluster_id_ = ClusterOf(path_);
}

void StateFolder::RequireWritable() const {
  if (faccessat(AT_FDCWD, path_.c_str(), W_OK | X_OK, AT_EACCESS) != 0) {
    throw JournalError(
        Say("cannot write to {}: {}", path_.string(), std::generic_category().message(errno)));
  }
}

void StateFolder::RequireUsable() const {
  RequireWritable();
  for (const fs::path& segment : ListSegments(path_)) ReadSegment(segment, {});
}

void StateFolder::KeepOnly(const std::string& cluster_id, Time now) {
  if (cluster_id.empty()) return;
  if (!cluster_id_.empty() && cluster_id_ != cluster_id) {
    EndSegment();
    RequireUsable();
    const fs::path aside =
        path_ / ("other-cluster-" + std::to_string(now.time_since_epoch().count()));
    fs::create_directories(aside);
    for (const fs::path& segment : ListSegments(path_)) {
      fs::rename(segment, aside / segment.filename());
    }
    older_bytes_ = 0;
    oldest_segment_.clear();
    warn_(
        Say("The journal was of another Kafka cluster, and has been moved to {}.", aside.string()));
  }
  cluster_id_ = cluster_id;
}

void StateFolder::Prune(std::uint64_t max_bytes, std::optional<Duration> max_age) {
  EndSegment();
  RequireUsable();
  const std::vector<fs::path> segments = ListSegments(path_);
  const std::size_t expired = max_age ? CountExpired(segments, *max_age) : 0;
  older_bytes_ = 0;
  bool over = false;
  for (std::size_t i = segments.size(); i-- > 0;) {
    const std::uint64_t size = SizeOf(segments[i]);
    over = i + 1 < segments.size() && (over || older_bytes_ + size > max_bytes || i < expired);
    std::error_code error;
    if (over) fs::remove(segments[i], error);
    if (error) warn_(Say("{} cannot be deleted: {}.", segments[i].string(), error.message()));
    older_bytes_ += over && !error ? 0 : size;
  }
}

void StateFolder::StartSegment(std::string_view bytes) {
  EndSegment();
  while (!segment_) {
    try {
      segment_.emplace(NextSegment(path_), O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
    } catch (const FileError& error) {
      if (!error.is_full() || !MakeRoom(bytes.size())) throw;
    }
  }
  Append(bytes);
}

void StateFolder::Append(std::string_view bytes) {
  try {
    if (!segment_->IsInPlace() || segment_->Size() != segment_bytes_) {
      const fs::path path = segment_->path();
      EndSegment();
      throw JournalError(Say("something else has deleted or changed {}", path.string()));
    }
    RequireWritable();
    Write(bytes);
    segment_bytes_ += bytes.size();
  } catch (const JournalError&) {
    if (!segment_) throw;
    std::error_code ignored;
    if (segment_bytes_ == 0) fs::remove(segment_->path(), ignored);
    segment_->Truncate(segment_bytes_);
    EndSegment();
    throw;
  }
}

// Each write is synced, since that is where many volumes first report a fault.
void StateFolder::Write(std::string_view bytes) {
  for (;;) {
    try {
      segment_->Write(bytes);
      segment_->Sync();
      if (segment_bytes_ == 0) lock_.Sync();
      return;
    } catch (const FileError& error) {
      if (!error.is_full() || !segment_->Truncate(segment_bytes_) || !MakeRoom(bytes.size())) throw;
    }
  }
}

// Deletes the oldest segment. The last one that a restart could use goes only for a checkpoint, and
// only if that is sure to fit in its place.
bool StateFolder::MakeRoom(std::uint64_t needed) {
  std::vector<fs::path> segments = ListSegments(path_);
  if (segment_) std::erase(segments, segment_->path());
  if (segments.empty()) return false;
  const std::uint64_t size = SizeOf(segments.front());
  if (segments.size() == 1 && segment_bytes_ == 0 && size < 2 * needed) return false;
  std::error_code error;
  if (!fs::remove(segments.front(), error)) return false;
  older_bytes_ -= std::min(older_bytes_, size);
  warn_(Say("The volume of {} is full, so the journal's oldest segments are being deleted.",
            path_.string()));
  return true;
}

std::optional<Time> StateFolder::Oldest() {
  std::error_code ignored;
  if (!oldest_segment_.empty() && fs::exists(oldest_segment_, ignored)) return oldest_;
  oldest_.reset();
  for (const fs::path& segment : ListSegments(path_)) {
    oldest_segment_ = segment;
    oldest_ = BeginningOf(segment);
    if (oldest_) break;
  }
  return oldest_;
}

void StateFolder::EndSegment() {
  segment_.reset();
  older_bytes_ += std::exchange(segment_bytes_, 0);
}

}  // namespace lagwatch
