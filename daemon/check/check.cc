#include "daemon/check/check.h"

#include <unistd.h>

#include <iostream>

#include "collectors/collector.h"
#include "daemon/api/api.h"
#include "daemon/check/diagnosis.h"
#include "daemon/clock.h"
#include "daemon/signals.h"
#include "model/phrase.h"
#include "rules/engine.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// The look lasts four windows, which is what most rules need. A window from a daemon's config
// file would make that twenty minutes, so only flags count.
Duration FitToLook(const CheckOptions& options, ConfigSources& sources) {
  const auto flag = [&](std::string_view key) -> std::optional<Duration> {
    const auto found = std::ranges::find(sources.flags, key, &Value::key);
    return found == sources.flags.end() ? std::nullopt : std::optional(found->Time());
  };
  const auto fall_back = [&](const char* key, Duration value) {
    if (!flag(key)) {
      sources.flags.push_back({.kind = Value::Kind::kText,
                               .origin = Origin("--for"),
                               .key = key,
                               .text = std::to_string(value.count()) + "ms"});
    }
  };
  const Value typed = {
      .kind = Value::Kind::kText, .origin = Origin("--for"), .text = options.look_for};
  const Duration look = options.look_for.empty() ? 4 * flag("window").value_or(15s) : typed.Time();
  // With a shorter window, the clients' default of a commit every 5 s would look like trouble.
  fall_back("window", std::clamp<Duration>(look / 4, 15s, 5min));
  fall_back("interval", std::clamp<Duration>(*flag("window") / 30, 250ms, 10s));
  return look;
}

void ShowProgress(Duration passed, Duration look) {
  constexpr std::size_t kWidth = 30;
  const auto done =
      std::min(kWidth, static_cast<std::size_t>(kWidth * Seconds(passed) / Seconds(look + 1ms)));
  std::cerr << Say("\r\x1b[KLooking [{}{}] {} left", std::string(done, '#'),
                   std::string(kWidth - done, '-'),
                   Duration(std::chrono::ceil<std::chrono::seconds>(look - passed)));
}

Publication Look(Config config, Duration look) {
  const Signals signals;
  const Clock clock;
  config.collector.clock = clock;
  Collector collector(config.collector);
  RuleState state;
  const RuleOptions& rules = config.rules;
  Publication seen = {
      .cluster_name = rules.cluster_name, .interval = rules.interval, .window = rules.window};
  const bool terminal = isatty(STDERR_FILENO) == 1;
  const Time began = clock();
  for (;;) {
    const Time tick = clock() + rules.interval;
    seen.snapshot = collector.Collect(seen.report.wanted);
    seen.report = Evaluate(state, seen.snapshot, rules);
    if (clock() - began >= look) break;
    if (terminal) ShowProgress(clock() - began, look);
    collector.LookUp(seen.report.wanted, std::chrono::steady_clock::now() + (tick - clock()));
    if (signals.Await(tick - clock()) != 0) break;
  }
  if (terminal) std::cerr << "\r\x1b[K";
  return seen;
}

nlohmann::ordered_json AskDaemon(const std::string& url, const NameFilter& groups) {
  try {
    const http::Url base =
        http::ParseUrl(url.find("://") == std::string::npos ? "http://" + url : url);
    return Diagnose(
        [&](const std::string& target) {
          http::Call call = {.url = base};
          call.url.path += target;
          const http::Reply reply = http::Fetch(call, {});
          if (reply.status == 200) return reply.body;
          throw std::runtime_error(
              Say("{}: {}", ToString(base),
                  reply.status == 0 ? reply.error : Say("HTTP {}", reply.status)));
        },
        groups);
  } catch (const nlohmann::json::exception&) {
    return CannotDiagnose("--url: what answers there is not lagwatch.");
  } catch (const std::exception& error) {
    return CannotDiagnose(Say("--url: {}.", error.what()));
  }
}

}  // namespace

int RunCheck(const CheckOptions& options, ConfigSources sources) {
  const Duration look = FitToLook(options, sources);
  sources.needs_brokers = options.url.empty();
  const Config config = LoadConfig(sources);
  nlohmann::ordered_json diagnosis;
  if (options.url.empty()) {
    const Publication seen = Look(config, look);
    diagnosis = Diagnose(
        [&](const std::string& target) {
          return ServeApi(target, &seen, {.now = seen.report.at})->body;
        },
        {});
  } else {
    diagnosis = AskDaemon(options.url, config.collector.groups);
  }
  const auto no_colour = sources.variables.find("NO_COLOR");
  const bool colour = isatty(STDOUT_FILENO) == 1 &&
                      (no_colour == sources.variables.end() || no_colour->second.empty());
  std::cout << (options.json ? diagnosis.dump(2, ' ', true) + "\n"
                             : RenderDiagnosis(diagnosis, options.all, colour));
  return diagnosis["exit_code"];
}

}  // namespace lagwatch
