// What the collectors cannot see just now, and how many calls have failed. Not thread-safe.
#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "collectors/options.h"
#include "model/snapshot.h"

namespace lagwatch {

class Problems {
 public:
  // The spot is shown by the next Review, and by no later one unless it is noted again.
  void Note(BlindSpot spot);
  void Count(const std::string& collector, const std::string& reason);

  // The spots that still hold. It logs each as it comes and goes.
  std::vector<BlindSpot> Review(const CollectorLog& log);

  const auto& counts() const { return counts_; }

 private:
  struct Entry {
    BlindSpot spot;
    bool noted = false;
    std::string logged_reason;
  };
  std::map<std::pair<std::string, std::string>, Entry> spots_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> counts_;
};

// "denied", "timeout", "unreachable", "coordinator", "unsupported" or "other".
std::string ReasonOf(rd_kafka_resp_err_t error);

}  // namespace lagwatch
