#include "daemon/serve/serve.h"

#include "daemon/http/server.h"
#include "daemon/serve/poll_loop.h"
#include "daemon/signals.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using enum metrics::Metric;

// By content, since a ConfigMap changes by swapping a symlink, and keeps no useful times.
std::size_t DigestOf(const std::vector<std::string>& files) {
  std::string all;
  for (const std::string& file : files) {
    try {
      all += ReadTextFile(file);
    } catch (const ConfigError& unreadable) {
      all += unreadable.what();
    }
  }
  return std::hash<std::string>()(all);
}

class Daemon {
 public:
  Daemon(const ConfigSources& sources, const BuildInfo& build)
      : sources_(sources), build_(build), showcase_(build.version) {
    own_->Set(kBuildInfo, 1, {build.version, build.revision, __VERSION__, KafkaLibraryVersion()});
    if (const auto file = OutsideFile(sources, "config")) files_.push_back(file->Text());
    const auto sidecar = OutsideFile(sources, "sidecar");
    sidecar_ = sidecar && sidecar->Bool();
  }

  void Load() {
    // Taken first, so that a change during the load is seen by the next look.
    digest_ = DigestOf(files_);
    try {
      Apply(LoadConfig(sources_));
      failed_ = false;
    } catch (const std::runtime_error& error) {
      if (!loop_ && !sidecar_) throw;
      failed_ = true;
      const std::string problem = Redact(error.what());
      LogLimited(LogSeverity::kError, problem,
                 loop_ ? "The new config is bad, so the old one stays."
                       : "The config is bad. Nothing is watched until it is put right.",
                 {{"error", problem}});
      showcase_.SetConfigError(problem);
      own_->Set(kConfigReloadSuccessful, 0);
      if (!loop_) StayUp();
    }
  }

  void ReloadIfChanged() {
    // What is missing may be a file that the bad config names, so look again now and then.
    if (DigestOf(files_) != digest_ || (failed_ && ++idle_looks_ % 5 == 0)) Load();
  }

  int Stop() {
    Log(LogSeverity::kInfo, "Stopping.");
    if (loop_ && !loop_->Stop(1200ms)) std::_Exit(0);
    return 0;
  }

 private:
  void Listen(const std::vector<http::HostPort>& addresses, const http::WebConfig& web) {
    server_.emplace(http::ServerOptions{.listen = addresses, .probes = Showcase::Probes()}, web,
                    [this](std::string_view target) { return showcase_.Answer(target); });
    listen_ = addresses;
    for (const http::HostPort& address : server_->addresses()) {
      Log(LogSeverity::kInfo, "Listening.",
          {{"address", ToString(address)}, {"version", build_.version}});
    }
  }

  void Apply(Config config) {
    ConfigureLog(config.log_level, config.log_format);
    for (const std::string& note : config.notes) Log(LogSeverity::kInfo, note);
    sidecar_ = sidecar_ || config.sidecar;
    config.page.version = build_.version;
    config.page.revision = build_.revision;
    if (std::exchange(files_, config.files) != files_) digest_ = DigestOf(files_);
    showcase_.SetPaths(config.metrics_path, config.path_prefix);
    if (server_) server_->Reconfigure(config.web);
    if (loop_) {
      if (config.listen != listen_ || config.state_dir != state_dir_) {
        Log(LogSeverity::kWarning, "A change of listen or state_dir takes a restart.");
      }
      loop_->Reconfigure(std::move(config));
      Log(LogSeverity::kInfo, "Reloaded the config.");
    } else {
      PublishEmptyPage(showcase_, *own_);
      if (!server_ || config.listen != listen_) Listen(config.listen, config.web);
      state_dir_ = config.state_dir;
      own_->Set(kConfigReloadSuccessful, 1);
      loop_.emplace(std::move(config), showcase_, own_);
    }
    showcase_.SetConfigError(std::nullopt);
    own_->Set(kConfigReloadSuccessful, 1);
    own_->Set(kConfigReloadTimestamp, UnixSeconds(WallNow()));
  }

  // A sidecar that exits takes its application's pod out of service.
  void StayUp() {
    PublishEmptyPage(showcase_, *own_);
    if (server_) return;
    try {
      const auto listen = OutsideFile(sources_, "listen");
      Listen({http::ParseHostPort(listen ? listen->List().front().Text() : ":9308")}, {});
    } catch (const std::exception& error) {
      LogLimited(LogSeverity::kError, "listen", error.what());
    }
  }

  const ConfigSources& sources_;
  const BuildInfo& build_;
  std::shared_ptr<metrics::OwnMetrics> own_ = std::make_shared<metrics::OwnMetrics>();
  Showcase showcase_;
  std::optional<http::Server> server_;
  std::optional<PollLoop> loop_;
  std::vector<http::HostPort> listen_;
  std::string state_dir_;
  std::vector<std::string> files_;
  std::size_t digest_ = 0;
  bool sidecar_ = false;
  bool failed_ = false;
  std::int64_t idle_looks_ = 0;
};

}  // namespace

int Serve(const ConfigSources& sources, const BuildInfo& build, const std::string& note) {
  const Signals signals;
  Daemon daemon(sources, build);
  daemon.Load();
  if (!note.empty()) Log(LogSeverity::kInfo, note);
  for (;;) {
    const int signal = signals.Await(2s);
    if (signal == SIGINT || signal == SIGTERM) return daemon.Stop();
    signal == SIGHUP ? daemon.Load() : daemon.ReloadIfChanged();
  }
}

}  // namespace lagwatch
