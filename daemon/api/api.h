// The JSON API under /api/v1/: a view of one publication, and of the incidents. docs/openapi.yaml
// describes it. These functions keep no state, so any thread may call them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/time.h"

namespace lagwatch {

class IncidentBook;
struct Publication;

// What is true of the process at the moment of a request, whatever the last cycle found.
struct ProcessStatus {
  Time now;  // On the snapshots' clock.
  std::string version;
  std::optional<std::string> config_error;  // Why the last reload was refused. Holds no secret.
  const IncidentBook* incidents = nullptr;
};

struct ApiReply {
  int status = 200;
  std::string body;  // Always application/json, and never to be cached.
};

// Answers a GET. `target` is the path and query as they were sent, still percent-encoded, less
// any path prefix. `latest` is null until the first cycle ends. Nothing if the path is not under
// /api/.
std::optional<ApiReply> ServeApi(std::string_view target, const Publication* latest,
                                 const ProcessStatus& process);

}  // namespace lagwatch
