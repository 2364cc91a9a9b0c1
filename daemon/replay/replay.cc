#include "daemon/replay/replay.h"

#include <unistd.h>

#include <ostream>
#include <utility>

#include "daemon/replay/clock_corrections.h"
#include "daemon/replay/excerpt.h"
#include "daemon/replay/judge.h"
#include "daemon/replay/printing.h"
#include "journal/segment.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using Paths = std::vector<std::filesystem::path>;

Time EndOf(const Paths& segments, const ClockCorrections& clock) {
  Time end;
  for (std::size_t i = segments.size(); end == Time{} && i-- > 0;) {
    ReadSegment(segments[i], {.checkpoint = [](const Checkpoint&) {},
                              .snapshot =
                                  [&](const Snapshot& snapshot) {
                                    end = clock.Corrected(i, {.at = snapshot.at}).at;
                                  }});
  }
  return end;
}

Time TimeOf(const std::string& flag, const std::string& text, Time fallback, const Paths& segments,
            const ClockCorrections& clock) {
  if (text.empty()) return fallback;
  if (const auto ago = ParseDuration(text)) return EndOf(segments, clock) - *ago;
  if (const auto time = ParseTime(text)) return *time;
  throw ConfigError(
      Say("{}: '{}' is neither a time such as 2026-01-31T03:00:00Z nor a duration such as 2h", flag,
          text));
}

void RefuseClashes(const ReplayOptions& options) {
  if (options.report && (!options.compare.empty() || !options.export_path.empty())) {
    throw ConfigError("--report: it does not go with --compare or --export");
  }
  if (options.export_path == "-" && isatty(STDOUT_FILENO) == 1) {
    throw ConfigError("--export -: an export is not text. Send it to a file or a pipe");
  }
}

std::string Print(const ReplayOptions& options, const Period& period,
                  const std::vector<Judge>& judges) {
  if (options.report) return PrintIncidents(period, judges[0].Incidents(), options.json);
  if (judges.size() == 1) return PrintAlerts(period, judges[0].alerts(), options.json);
  return PrintComparison(period, judges[0].alerts(), judges[1].alerts(), options.json);
}

}  // namespace

int RunReplay(const ReplayOptions& options, ConfigSources sources, std::ostream& out,
              std::ostream& err) {
  RefuseClashes(options);
  const Paths segments = std::filesystem::is_directory(options.path) ? ListSegments(options.path)
                                                                     : Paths{options.path};
  const ClockCorrections clock(segments);
  const Time from = TimeOf("--from", options.from, Time::min(), segments, clock);
  const Time to = TimeOf("--to", options.to, Time::max(), segments, clock);
  sources.needs_brokers = false;
  // The recording's own interval is used. This one only has to suit any window.
  sources.flags.push_back({.kind = Value::Kind::kText,
                           .origin = Origin("--interval"),
                           .key = "interval",
                           .text = "100ms"});
  // The flag --group only selects. As a setting, it would also mean `expect: always` and no
  // cluster alerts, which the daemon that made the recording did not have.
  const NameFilter groups = LoadConfig(sources).collector.groups;
  const bool selects =
      std::erase_if(sources.flags, [](const Value& flag) { return flag.key == "group"; }) > 0;
  const NameFilter selection = selects ? groups : NameFilter{};
  std::vector<Judge> judges = {Judge(LoadConfig(sources), selection)};
  if (!options.compare.empty()) {
    sources.flags.insert(sources.flags.begin(), {.kind = Value::Kind::kText,
                                                 .origin = Origin("--compare"),
                                                 .key = "config",
                                                 .text = options.compare});
    judges.emplace_back(LoadConfig(sources), selection);
  }

  RecordedSettings settings;
  std::optional<Excerpt> excerpt;
  Period period;
  bool past = false;
  std::size_t i = 0;
  bool doubt = false;
  const auto open = [&](Checkpoint checkpoint) {
    clock.Correct(i, checkpoint.state);
    doubt = clock.FollowsDoubt(i);
    settings = checkpoint.settings;
    for (Judge& judge : judges) judge.Open(checkpoint);
  };
  const auto take = [&](const Snapshot& recorded) {
    const Snapshot snapshot = clock.Corrected(i, recorded);
    if (std::exchange(doubt, false)) {
      for (Judge& judge : judges) judge.Forget(snapshot.at);
    }
    past = past || snapshot.at > to;
    if (past) return;
    const bool counts = snapshot.at >= from;
    if (counts && period.snapshots++ == 0) period.from = snapshot.at;
    period.to = snapshot.at;
    if (counts && !options.export_path.empty()) {
      if (!excerpt)
        excerpt.emplace(options.export_path, out, groups,
                        Checkpoint{.settings = settings, .state = judges[0].state()});
      return excerpt->Add(snapshot);
    }
    for (Judge& judge : judges) judge.Take(snapshot, counts);
  };
  const bool terminal = isatty(STDERR_FILENO) == 1 && segments.size() > 1;
  for (; i < segments.size() && !past; ++i) {
    if (terminal) err << Say("Replaying segment {} of {}\r", i + 1, segments.size());
    const auto damage = ReadSegment(segments[i], {.checkpoint = open, .snapshot = take});
    if (terminal) err << "\x1b[K";
    if (damage) err << Printable(*damage) << '\n';
  }
  if (period.snapshots == 0) {
    throw JournalError(Say("{} holds no snapshot{}", options.path,
                           options.from.empty() && options.to.empty() ? "" : " in that time"));
  }
  if (excerpt) {
    excerpt->Finish();
    err << Say("Wrote {}, from {} to {}, to {}.\n", CountOf(period.snapshots, "snapshot"),
               FormatTime(period.from), FormatTime(period.to),
               options.export_path == "-" ? "standard output" : Printable(options.export_path));
  } else {
    out << Print(options, period, judges);
  }
  return 0;
}

}  // namespace lagwatch
