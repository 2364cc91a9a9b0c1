// `lagwatch check`: looks at a cluster for a while, or asks a running lagwatch, and prints a
// diagnosis. It stores nothing and notifies nobody.
#pragma once

#include <optional>
#include <string>

#include "collectors/options.h"
#include "model/rule_options.h"
#include "model/time.h"

namespace lagwatch {

// As monitoring plugins have them. A bad flag or config file is kUnknown too.
enum class CheckStatus : int { kOk = 0, kWarning = 1, kCritical = 2, kUnknown = 3 };

struct CheckOptions {
  // The base URL of a running lagwatch. If it is set, `collector.groups` still selects the groups,
  // and the rest of `collector` and `rules` is not used.
  std::string url;
  bool json = false;
  bool all = false;  // --all: list every group, however many need no attention.

  // --for, --window and --interval, each only if it was given on the command line: a daemon's
  // config file would make the look last a quarter of an hour. The others follow from those given.
  std::optional<Duration> look_for;
  std::optional<Duration> window;
  std::optional<Duration> interval;

  // As for the daemon. RunCheck sets their interval and window, and the clock if there is none.
  CollectorOptions collector;
  RuleOptions rules;
};

// Writes the diagnosis to standard output and, on a terminal, its progress to standard error.
// It handles SIGINT and SIGTERM itself: they cut the look short, and what was seen is printed.
CheckStatus RunCheck(CheckOptions options);

}  // namespace lagwatch
