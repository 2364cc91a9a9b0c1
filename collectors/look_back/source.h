// Where a look back gets its facts. Each call blocks. Times are on the snapshots' clock.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "collectors/tail/decoder.h"
#include "model/past.h"

namespace lagwatch {

struct EndQuestion {
  const Topic* topic = nullptr;
  PartitionId partition = 0;  // Its present end must be known.
  Time at;
};

// One record of the offsets topic.
struct PastRecord {
  Offset offset = 0;
  Time at;
  std::size_t bytes = 0;
  std::string_view group;  // Empty, with no content, if the group is not wanted.
  OffsetsRecord content;
};

class ReadDenied : public std::runtime_error {
 public:
  ReadDenied() : std::runtime_error("lagwatch lacks Read on __consumer_offsets") {}
};

class PastSource {
 public:
  struct Visitor {
    std::function<bool(std::string_view group)> wants;
    std::function<void(PastRecord&)> take;
  };

  virtual ~PastSource() = default;

  virtual Time now() const = 0;

  // An answer for each question, absent where the leader gave none.
  virtual std::vector<std::optional<PastEnd>> EndsAt(std::span<const EndQuestion> questions) = 0;

  // Reads one partition of the offsets topic up to an offset, or else to its end. Returns the
  // offset that comes next. Throws ReadDenied, or std::runtime_error with no secret in its text.
  virtual Offset Read(PartitionId partition, Offset from, std::optional<Offset> to,
                      const Visitor& visitor) = 0;
};

}  // namespace lagwatch
