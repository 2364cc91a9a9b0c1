// `lagwatch replay`: runs the rules over a recording, and prints the alerts that would have fired.
// It only reads the recording, so a daemon may be writing it. It talks to nobody.
#pragma once

#include <iosfwd>
#include <string>

#include "daemon/config/config.h"

namespace lagwatch {

struct ReplayOptions {
  std::string path;  // A state folder, one of its segments, or an export.
  // As typed: an RFC 3339 time, or a duration before the recording's end ("2h"). Empty: no limit.
  std::string from;
  std::string to;
  std::string compare;  // A config file to put in place of --config, for a second opinion.
  // If set, the selection is written there in place of printing alerts. "-" is `out`.
  std::string export_path;
  bool report = false;  // Print each incident's post-mortem in place of the alerts.
  bool json = false;
};

// Prints the result to `out`, and progress and damage to `err`. Throws ConfigError for a bad
// option, and JournalError if nothing can be read or the export cannot be written.
int RunReplay(const ReplayOptions& options, ConfigSources sources, std::ostream& out,
              std::ostream& err);

}  // namespace lagwatch
