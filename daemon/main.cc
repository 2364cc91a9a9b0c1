// The command line.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "collectors/collector.h"
#include "daemon/check/check.h"
#include "daemon/config/commands.h"
#include "daemon/config/config.h"
#include "daemon/config/kafka_exporter_flags.h"
#include "daemon/config/salvage.h"
#include "daemon/log/log.h"
#include "daemon/replay/replay.h"
#include "daemon/serve/allocator.h"
#include "daemon/serve/serve.h"
#include "daemon/version.h"
#include "model/phrase.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace lagwatch {
namespace {

constexpr int kBadUsage = 2;

// Where the name of a flag or a property ends. What follows it may be a password.
std::size_t EndOfName(const std::string& argument) {
  return argument.find_first_not_of(
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
}

Value TextFrom(const std::string& flag, std::string key, std::string text) {
  return {.kind = Value::Kind::kText,
          .origin = Origin(flag),
          .key = std::move(key),
          .text = std::move(text)};
}

void AddSetting(CLI::App& app, const ConfigKey& key, std::vector<Value>& flags) {
  const std::string name(key.name);
  std::string flag = "--" + name;
  std::ranges::replace(flag, '_', '-');
  const std::string help =
      key.fallback.empty() ? Word(key.help) : Say("{} Default: {}", key.help, key.fallback);
  const auto take = [&flags, flag, name,
                     list = key.shape == ConfigKey::Shape::kList](const CLI::results_t& texts) {
    // Of two files, one would be dropped whole.
    const bool file = name == "config" || name == "command_config" || name == "web_config_file";
    if (file && std::ranges::count(texts, texts.back()) != std::ssize(texts))
      throw ConfigError(flag + ": is given twice, and only one such file is read. Merge them");
    Value value = list ? Value{.kind = Value::Kind::kList, .origin = Origin(flag), .key = name}
                       : TextFrom(flag, name, texts.back());
    for (const std::string& text : list ? texts : CLI::results_t())
      value.items.push_back(TextFrom(flag, "", text));
    flags.push_back(std::move(value));
    return true;
  };
  if (key.shape == ConfigKey::Shape::kSwitch) {
    // Without the check, CLI11 takes any word that it does not know for false.
    app.add_flag_function(
           flag + ",!--no-" + flag.substr(2),
           [take](std::int64_t count) { take({count > 0 ? "true" : "false"}); }, help)
        ->check(CLI::TypeValidator<bool>(""));
  } else {
    app.add_option(flag, take, help)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("VALUE");
  }
}

void AddSettings(CLI::App& app, Command command, std::vector<Value>& flags,
                 std::vector<std::string>& properties) {
  AddSetting(
      app, {.name = "config", .shape = ConfigKey::Shape::kOne, .help = "A YAML file of settings."},
      flags);
  for (const ConfigKey& key : FlagsOf(command)) AddSetting(app, key, flags);
  if (command == Command::kReplay) return;
  app.add_option("-X", properties, "Any librdkafka property.")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

void AddOwnFlags(CLI::App& app, CheckOptions& check) {
  app.description(
      "Look at the groups and their past, print a diagnosis and exit with 0 (fine), 1 (warning), "
      "2 (critical) or 3 (could not tell).");
  app.add_option("--for", check.look_for,
                 "How long to look, from now. By default, until the answer is clear, and for at "
                 "most 1m.");
  app.add_option("--url", check.url, "Ask the lagwatch that runs there.");
  app.add_flag("--json", check.json, "Print JSON.");
  app.add_flag("--all", check.all, "List every group.");
}

void AddOwnFlags(CLI::App& app, ReplayOptions& replay) {
  app.description("Run the rules over a recording.");
  app.add_option("PATH", replay.path, "A state folder, or an export.")->required();
  app.add_option("--from", replay.from, "An RFC 3339 time, or a duration before the end.");
  app.add_option("--to", replay.to, "Likewise.");
  app.add_option("--compare", replay.compare, "Show what this config file would change.");
  app.add_option("--export", replay.export_path,
                 "Write the selection to this file, or with - to standard output.");
  app.add_flag("--report", replay.report, "Print a post-mortem of each incident, as Markdown.");
  app.add_flag("--json", replay.json, "Print JSON.");
}

// The parser's own help would list every flag that the command accepts, with the daemon's defaults.
template <typename Options>
int PrintHelp(const std::string& name, Command command) {
  CLI::App app("", "lagwatch " + name);
  Options options;
  std::vector<Value> flags;
  std::vector<std::string> properties;
  AddOwnFlags(app, options);
  AddSettings(app, command, flags, properties);
  std::cout << app.help();
  return 0;
}

Value PropertiesFrom(const std::vector<std::string>& pairs) {
  Value map = {.kind = Value::Kind::kMap, .origin = Origin("-X"), .key = "kafka"};
  for (const std::string& pair : pairs) {
    const std::size_t equals = EndOfName(pair);
    if (equals == std::string::npos || pair[equals] != '=') map.Fail("takes key=value");
    const std::string key = pair.substr(0, equals);
    std::erase_if(map.items, [&](const Value& earlier) { return earlier.key == key; });
    map.items.push_back(TextFrom("-X " + key, key, pair.substr(equals + 1)));
  }
  return map;
}

// CLI11 would quote the whole of an argument that it does not know, and that may hold a password.
void RefuseExtras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty()) return;
  const std::string flag = extras.front().substr(0, EndOfName(extras.front()));
  if (!flag.starts_with('-'))
    throw ConfigError(
        "unexpected argument. The commands are serve, check, replay and config check");
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  const std::vector<std::string_view> views(names.begin(), names.end());
  // After one dash, all but the first letter may be a value.
  throw ConfigError(Say("{}: unknown flag. Did you mean {}?",
                        flag.starts_with("--") ? flag : flag.substr(0, 2), NearestOf(flag, views)));
}

// A sidecar that exits takes its application's pod out of service. Nothing, if this is no sidecar.
std::optional<int> StayUpIfSidecar(const std::vector<std::string>& arguments, ConfigSources sources,
                                   std::string_view error) {
  sources.flags = SalvageFlags(arguments);
  sources.files->WaitWhile(ConfigFiles::Briefly);
  if (!AsksToServe(arguments) || !IsSidecar(sources)) return std::nullopt;
  return ServeBadFlags(sources, ThisBuild(), DescribeError(error));
}

int Run(const std::vector<std::string>& arguments) {
  ConfigSources sources;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    sources.variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  const BuildInfo build = ThisBuild();
  CLI::App app(
      "Watches Kafka consumer groups, and says why they lag.\nEach flag is also a LAGWATCH_* "
      "variable and a YAML key.",
      "lagwatch");
  app.fallthrough()->allow_extras()->require_subcommand(0, 1)->footer(KafkaExporterHelp());
  app.set_version_flag("--version", Say("lagwatch {} ({}, librdkafka {})", build.version,
                                        build.revision, KafkaLibraryVersion()));
  std::vector<Value> flags;
  std::vector<std::string> properties;
  AddSettings(app, Command::kServe, flags, properties);

  app.add_subcommand("serve", "Run the daemon. This is the default.");
  CheckOptions check;
  CLI::App* check_command = app.add_subcommand("check");
  AddOwnFlags(*check_command, check);
  ReplayOptions replay;
  CLI::App* replay_command = app.add_subcommand("replay");
  AddOwnFlags(*replay_command, replay);
  CLI::App* config_command =
      app.add_subcommand("config", "Work with the settings.")->require_subcommand(1);
  config_command->add_subcommand("check", "Validate them, and print them with secrets hidden.");

  const int failure =
      std::ranges::count(arguments, "check") > std::ranges::count(arguments, "config")
          ? kCheckUnknown
          : kBadUsage;
  bool parsed = false;
  try {
    RefuseFlagsAsValues(arguments);
    std::vector<std::string> own = arguments;
    TranslateKafkaExporterFlags(own, sources);
    std::ranges::reverse(own);
    app.parse(own);
    RefuseExtras(app);
    if (!properties.empty()) flags.push_back(PropertiesFrom(properties));
    sources.flags.insert(sources.flags.end(), flags.begin(), flags.end());
    parsed = true;
    if (*check_command) return RunCheck(check, sources);
    if (*replay_command) return RunReplay(replay, sources, std::cout, std::cerr);
    if (!*config_command) return Serve(sources, build);
    const Config config = LoadConfig(sources);
    for (const std::string& note : config.notes) std::cerr << Printable(Redact(note)) << '\n';
    std::cout << PrintConfig(config);
    return 0;
  } catch (const CLI::CallForHelp& asked) {
    if (*check_command) return PrintHelp<CheckOptions>("check", Command::kCheck);
    if (*replay_command) return PrintHelp<ReplayOptions>("replay", Command::kReplay);
    return app.exit(asked);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& error) {
    if (const auto status = StayUpIfSidecar(arguments, sources, error.what())) return *status;
    app.exit(error);
    return failure;
  } catch (const std::runtime_error& error) {
    if (const auto status =
            parsed ? std::nullopt : StayUpIfSidecar(arguments, sources, error.what()))
      return *status;
    LogFatal(DescribeError(error.what()));
    return dynamic_cast<const ConfigError*>(&error) != nullptr || failure == kCheckUnknown ? failure
                                                                                           : 1;
  }
}

}  // namespace
}  // namespace lagwatch

int main(int argc, char** argv) {
  lagwatch::ConfigureAllocator();
  const int status = lagwatch::Run({argv + 1, argv + argc});
  lagwatch::FlushLog();
  std::cout.flush();
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  // Threads may still be waiting on a frozen broker, so static destructors must not run.
  std::_Exit(status);
}
