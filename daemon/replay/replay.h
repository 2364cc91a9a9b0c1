// `lagwatch replay`: runs the rules over a recording, and prints the alerts that would have fired.
// It only reads the recording, so a daemon may be writing it. It talks to nobody.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "model/rule_options.h"

namespace lagwatch {

struct ReplayConfig {
  // The interval, the shard, `cluster_alerts` and an empty cluster name come from the recording.
  RuleOptions rules;
  bool window_given = false;  // If not, so does the window.
  std::string name;           // What to call it in a comparison: the path of its file.
};

struct ReplayOptions {
  std::string path;  // A state folder, one of its segments, or an export.
  // As typed: an RFC 3339 time, or a duration before the recording's end ("2h"). Empty: no limit.
  std::string from;
  std::string to;
  std::function<bool(std::string_view group)> selects;  // --group. If empty, everything.
  ReplayConfig config;
  std::optional<ReplayConfig> compare;
  std::string export_path;  // If set, the selection is written there in place of printing alerts.
  bool json = false;
};

// Prints the result to `out`, and progress, damage and errors to `err`. Returns the exit status:
// 0, or 1 if the recording cannot be read or the export written, or 2 for a bad option.
int RunReplay(const ReplayOptions& options, std::ostream& out, std::ostream& err);

}  // namespace lagwatch
