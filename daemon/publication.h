// Everything that one poll cycle has to show. The outputs share it as
// std::shared_ptr<const Publication>, so any thread may read it.
#pragma once

#include <string>

#include "daemon/links/links.h"
#include "model/report.h"
#include "model/rule_options.h"
#include "model/snapshot.h"
#include "model/time.h"

namespace lagwatch {

struct Publication {
  Snapshot snapshot;
  Report report;  // Of that snapshot.
  std::string cluster_name;
  Duration interval = std::chrono::seconds(10);
  Duration window = std::chrono::minutes(5);
  Shard shard;
  Duration wall_offset{};  // Add it to any time in here to get wall-clock time.
  Links links;
  bool secured = false;  // Kafka takes TLS or a login, so its tools need a client config.
};

}  // namespace lagwatch
