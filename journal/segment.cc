#include "journal/segment.h"

#include <zlib-ng.h>
#include <zstd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "journal/migration.h"
#include "journal/validation.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

constexpr std::string_view kMagic = "LAGWATCH";
constexpr std::string_view kExtension = ".lwj";
constexpr std::size_t kNameDigits = 10;
constexpr std::uint64_t kLastNumber = 9'999'999'999;
constexpr std::uint64_t kLargestRecord = std::uint64_t{1} << 30U;

std::string Word32(std::uint32_t value) {
  std::string bytes;
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::uint32_t ValueOf(std::string_view word) {
  std::uint32_t value = 0;
  for (unsigned i = 0; i < 4; ++i)
    value |= std::uint32_t{static_cast<unsigned char>(word[i])} << (8 * i);
  return value;
}

std::string Checksum(std::string_view bytes) {
  return Word32(zng_crc32_z(0, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
}

std::string Frame(std::string_view plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
  if (ZSTD_isError(size) != 0) throw JournalError(ZSTD_getErrorName(size));
  packed.resize(size);
  return Word32(static_cast<std::uint32_t>(size)) + Checksum(packed) + packed;
}

// Grows as the bytes come, so that a damaged length cannot take memory.
std::string ReadExactly(std::istream& in, std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const std::size_t piece = std::min<std::size_t>(size - bytes.size(), 1U << 20U);
    bytes.resize(bytes.size() + piece);
    if (!in.read(bytes.data() + bytes.size() - piece, static_cast<std::streamsize>(piece))) {
      throw JournalError("it is cut short");
    }
  }
  return bytes;
}

std::string ReadFrame(std::istream& in) {
  const std::string head = ReadExactly(in, 8);
  const std::string packed = ReadExactly(in, ValueOf(head));
  if (Checksum(packed) != head.substr(4)) throw JournalError("a checksum is wrong");
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kLargestRecord) throw JournalError("a record has an impossible size");
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != size) {
    throw JournalError("a record cannot be decompressed");
  }
  return plain;
}

std::filesystem::path SegmentPath(const std::filesystem::path& folder, std::uint64_t number) {
  const std::string digits = std::to_string(number);
  return folder / (std::string(kNameDigits - digits.size(), '0') + digits).append(kExtension);
}

std::uint64_t NumberOf(const std::filesystem::path& segment) { return std::stoull(segment.stem()); }

// Past `kLastNumber` if there is none.
std::uint64_t FirstFree(const std::filesystem::path& folder, std::uint64_t number) {
  std::error_code ignored;
  while (number <= kLastNumber && exists(symlink_status(SegmentPath(folder, number), ignored))) {
    ++number;
  }
  return number;
}

}  // namespace

std::string SegmentOpening(const Checkpoint& checkpoint) {
  const std::string header = std::string(kMagic) + Word32(kJournalVersion);
  return header + Checksum(header) + Frame(Pack(checkpoint));
}

std::string SegmentRecord(const Snapshot& now, const Snapshot& before) {
  return Frame(Pack(Subtract(now, before)));
}

std::optional<std::string> ReadSegment(std::istream& in, const std::string& name,
                                       const SegmentVisitor& visitor) {
  std::uint32_t version = 0;
  std::int64_t sound = 0;
  try {
    const std::string header = ReadExactly(in, 16);
    if (!header.starts_with(kMagic) || Checksum(header.substr(0, 12)) != header.substr(12)) {
      throw JournalError("it does not start as a lagwatch journal does");
    }
    version = ValueOf(header.substr(8));
    if (version <= kJournalVersion) {
      if (!visitor.checkpoint) return std::nullopt;
      Checkpoint checkpoint = UnpackCheckpoint(ReadFrame(in));
      if (version < 2) MigrateFromFormat1(checkpoint.state);
      visitor.checkpoint(std::move(checkpoint));
      Snapshot snapshot;
      for (; visitor.snapshot && in.peek() != std::istream::traits_type::eof(); ++sound) {
        snapshot = Add(snapshot, UnpackDelta(ReadFrame(in)));
        // The next record is a difference from the snapshot as it was written.
        const std::optional<Snapshot> clamped = Clamped(snapshot);
        visitor.snapshot(clamped ? *clamped : snapshot);
      }
      return std::nullopt;
    }
  } catch (const JournalError& damage) {
    return Say("{} is damaged: {}. Kept its first {} and dropped the rest.", name, damage.what(),
               CountOf(sound, "snapshot"));
  }
  throw JournalError(
      Say("{} has journal format {}, and this lagwatch reads up to {}. Use a newer "
          "lagwatch, or another folder.",
          name, version, kJournalVersion));
}

std::optional<std::string> ReadSegment(const std::filesystem::path& path,
                                       const SegmentVisitor& visitor) {
  std::ifstream in(path, std::ios::binary);
  if (!in) return Say("{} cannot be opened.", path.string());
  return ReadSegment(in, path.string(), visitor);
}

std::vector<std::filesystem::path> ListSegments(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> segments;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string stem = entry.path().stem();
    // Only these are lagwatch's to delete. An export that was saved beside them is not.
    if (entry.path().extension() == kExtension && stem.size() == kNameDigits &&
        stem.find_first_not_of("0123456789") == std::string::npos &&
        entry.is_regular_file(ignored)) {
      segments.push_back(entry.path());
    }
  }
  std::ranges::sort(segments);
  return segments;
}

std::filesystem::path NextSegment(const std::filesystem::path& folder) {
  const std::vector<std::filesystem::path> segments = ListSegments(folder);
  std::uint64_t next = FirstFree(folder, segments.empty() ? 1 : NumberOf(segments.back()) + 1);
  if (next <= kLastNumber) return SegmentPath(folder, next);
  next = 1;
  for (const std::filesystem::path& segment : segments) {
    next = std::min(FirstFree(folder, next), NumberOf(segment));
    std::filesystem::rename(segment, SegmentPath(folder, next++));
  }
  return SegmentPath(folder, FirstFree(folder, next));
}

}  // namespace lagwatch
