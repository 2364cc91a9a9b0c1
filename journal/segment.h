// One file of a journal: a header, a checkpoint, then a snapshot per record. Each record is
// compressed and has a checksum. docs/journal.md describes the bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "journal/packing.h"

namespace lagwatch {

inline constexpr std::uint32_t kJournalVersion = 2;

// The bytes that open a segment, and those that add a snapshot to it. The first snapshot follows
// an empty one.
std::string SegmentOpening(const Checkpoint& checkpoint);
std::string SegmentRecord(const Snapshot& now, const Snapshot& before);

struct SegmentVisitor {
  std::function<void(Checkpoint)> checkpoint;     // If empty, only the header is read.
  std::function<void(const Snapshot&)> snapshot;  // If empty, only the checkpoint is read.
};

// Hands over all that is sound, migrated if its format is older, and returns what is wrong with the
// rest, if anything. Throws JournalError only for a newer format. `name` is for messages.
std::optional<std::string> ReadSegment(std::istream& in, const std::string& name,
                                       const SegmentVisitor& visitor);
std::optional<std::string> ReadSegment(const std::filesystem::path& path,
                                       const SegmentVisitor& visitor);

// The segments of a state folder, oldest first. Only regular files count.
std::vector<std::filesystem::path> ListSegments(const std::filesystem::path& folder);
// A free name after theirs. If the numbers have run out, it first renumbers them, in order.
std::filesystem::path NextSegment(const std::filesystem::path& folder);

}  // namespace lagwatch
