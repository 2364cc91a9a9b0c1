// A state folder that this process has locked, and the segment that it is writing there. Any call
// may block for as long as the volume does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "journal/file.h"
#include "model/time.h"

namespace lagwatch {

class StateFolder {
 public:
  using Warn = std::function<void(const std::string& message)>;

  // Makes the folder if it is missing. Throws JournalError if it cannot be written, if another
  // process holds it, or if it holds a newer format.
  StateFolder(std::filesystem::path path, Warn warn);

  // False once its path leads to another folder, or to none.
  bool IsInPlace() const { return lock_.IsInPlace(); }

  // Moves the segments into a folder of their own if they are of another Kafka cluster.
  void KeepOnly(const std::string& cluster_id, Time now);

  // Ends the present segment, and deletes the oldest ones that are over these limits. The newest
  // always stays: a restart needs it.
  void Prune(std::uint64_t max_bytes, std::optional<Duration> max_age);

  // These return once the bytes are on disk, and delete old segments if it is full. If they throw
  // JournalError, they have taken back what they wrote, and no segment is open.
  void StartSegment(std::string_view bytes);
  void Append(std::string_view bytes);

  // The wall-clock time at which its oldest segment begins.
  std::optional<Time> Oldest();

  bool has_segment() const { return segment_.has_value(); }
  std::uint64_t segment_bytes() const { return segment_bytes_; }
  std::uint64_t bytes() const { return older_bytes_ + segment_bytes_; }

 private:
  void RequireUsable() const;
  void RequireWritable() const;
  void Write(std::string_view bytes);
  bool MakeRoom(std::uint64_t needed);
  void EndSegment();

  std::filesystem::path path_;
  Warn warn_;
  File lock_;
  std::string cluster_id_;  // Of its segments. Empty if none tells.
  std::optional<File> segment_;
  std::uint64_t segment_bytes_ = 0;
  std::uint64_t older_bytes_ = 0;
  std::filesystem::path oldest_segment_;  // Empty when it may have changed.
  std::optional<Time> oldest_;
};

}  // namespace lagwatch
