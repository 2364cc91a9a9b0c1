#include "daemon/replay/replay.h"

#include <unistd.h>

#include <ostream>
#include <sstream>
#include <utility>

#include "daemon/replay/clock_corrections.h"
#include "daemon/replay/excerpt.h"
#include "daemon/replay/incidents.h"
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
  Time time;
  std::istringstream in(text.ends_with('Z') ? text.substr(0, text.size() - 1) + "+00:00" : text);
  if (!(in >> std::chrono::parse("%FT%T%Ez", time)) || in.peek() != EOF) {
    throw ConfigError(
        Say("{}: '{}' is neither a time such as 2026-01-31T03:00:00Z nor a duration such as 2h",
            flag, text));
  }
  return time;
}

}  // namespace

int RunReplay(const ReplayOptions& options, ConfigSources sources, std::ostream& out,
              std::ostream& err) {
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
  std::int64_t taken = 0;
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
    taken += counts ? 1 : 0;
    if (counts && !options.export_path.empty()) {
      if (!excerpt)
        excerpt.emplace(options.export_path, groups,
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
  if (taken == 0) {
    throw JournalError(Say("{} holds no snapshot{}", options.path,
                           options.from.empty() && options.to.empty() ? "" : " in that time"));
  }
  if (excerpt) {
    excerpt->Finish();
    err << Say("Wrote {} to {}.\n", CountOf(taken, "snapshot"), Printable(options.export_path));
  } else {
    out << (judges.size() == 1
                ? PrintAlerts(judges[0].alerts(), options.json)
                : PrintComparison(judges[0].alerts(), judges[1].alerts(), options.json));
  }
  return 0;
}

}  // namespace lagwatch
