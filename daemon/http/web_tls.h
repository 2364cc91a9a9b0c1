// The `tls_server_config` of a web config.
#pragma once

#include "daemon/http/web_config.h"

namespace lagwatch::http {

// Throws ConfigError.
void ParseServerTls(const Value& section, WebConfig& config);

}  // namespace lagwatch::http
