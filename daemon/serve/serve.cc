#include "daemon/serve/serve.h"

#include "daemon/config/salvage.h"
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
  for (const std::string& file : files) all += std::to_string(ConfigFiles::Digest(file)) + ' ';
  return std::hash<std::string>()(all);
}

class Daemon {
 public:
  Daemon(const ConfigSources& sources, const BuildInfo& build)
      : sources_(sources), build_(build), responder_(build.version) {
    own_->Set(kBuildInfo, 1, {build.version, build.revision, __VERSION__, KafkaLibraryVersion()});
    if (const auto file = OutsideFile(sources, "config")) files_.push_back(file->Text());
  }

  void Load() {
    // Taken first, so that a change during the load is seen by the next look.
    digest_ = DigestOf(files_);
    try {
      Apply(LoadConfig(sources_));
      sources_.files->MarkInUse();
      failed_ = false;
    } catch (const std::exception& error) {
      if (!loop_ && Signals::StopIsPending()) return;
      sidecar_ = sidecar_ || (!loop_ && IsSidecar(sources_));
      if (!loop_ && !sidecar_) throw;
      failed_ = true;
      Report(DescribeError(error.what()));
    }
  }

  void Report(const std::string& problem) {
    LogLimited(LogSeverity::kError, problem,
               loop_ ? "The new config is bad, so the old one stays."
                     : "The config is bad. Nothing is watched until it is put right.",
               {{"error", problem}});
    responder_.SetConfigError(problem);
    own_->Set(kConfigReloadSuccessful, 0);
    if (!loop_) StayUp();
  }

  void ReloadIfChanged() {
    // What is missing may be a file that the bad config names, so look again now and then.
    if (DigestOf(files_) != digest_ || (failed_ && ++idle_looks_ % 5 == 0)) Load();
  }

  int Stop() {
    Log(LogSeverity::kInfo, "Stopping.");
    if (loop_ && !loop_->Stop(1200ms)) {
      FlushLog();
      std::_Exit(0);
    }
    return 0;
  }

 private:
  void Listen(const std::vector<http::HostPort>& addresses, const http::WebConfig& web) {
    // A sidecar's fallback keeps serving until the new server has its ports, unless it holds one.
    if (std::ranges::find_first_of(addresses, listen_, {}, &http::HostPort::port,
                                   &http::HostPort::port) != addresses.end())
      server_.reset();
    const http::ServerOptions options = {
        .listen = addresses,
        .probes = Responder::Probes(),
        .is_scrape = [this](std::string_view target) { return responder_.IsScrape(target); },
        .on_dropped = [this] { own_->Add(kHttpDropped, 1); }};
    server_ = std::make_unique<http::Server>(
        options, web, [this](std::string_view target) { return responder_.Answer(target); });
    listen_ = addresses;
    for (const http::HostPort& address : server_->addresses()) {
      Log(LogSeverity::kInfo, "Listening.",
          {{"address", ToString(address)}, {"version", build_.version}});
    }
  }

  // The Prometheus rules learn from this series which lagwatches there are. It is there before the
  // first poll, and whether or not Kafka answers.
  void NameCluster(const Config& config) {
    const metrics::LabelValues labels = {
        config.rules.cluster_name, std::to_string(config.rules.shard.index),
        std::to_string(config.rules.shard.count), config.sidecar_of};
    if (labels == cluster_labels_) return;
    if (!cluster_labels_.empty()) own_->Remove(kClusterInfo, cluster_labels_);
    own_->Set(kClusterInfo, 1, labels);
    cluster_labels_ = labels;
  }

  void Apply(Config config) {
    ConfigureLog(config.log_level, config.log_format);
    for (const std::string& note : config.notes) Log(LogSeverity::kInfo, note);
    sidecar_ = sidecar_ || config.sidecar;
    NameCluster(config);
    // They are only for printing, and may be large.
    config.effective = {};
    config.taken.clear();
    config.page.version = build_.version;
    config.page.revision = build_.revision;
    if (std::exchange(files_, config.files) != files_) digest_ = DigestOf(files_);
    responder_.SetPaths(config.metrics_path, config.path_prefix);
    if (server_) server_->Reconfigure(config.web);
    if (loop_) {
      if (config.listen != listen_ || config.state_dir != state_dir_) {
        Log(LogSeverity::kWarning, "A change of listen or state_dir takes a restart.");
      }
      loop_->Reconfigure(std::move(config));
      Log(LogSeverity::kInfo, "Reloaded the config.");
    } else {
      PublishEmptyPage(responder_, *own_);
      if (!server_ || config.listen != listen_) Listen(config.listen, config.web);
      state_dir_ = config.state_dir;
      own_->Set(kConfigReloadSuccessful, 1);
      loop_.emplace(std::move(config), responder_, own_);
    }
    responder_.SetConfigError(std::nullopt);
    own_->Set(kConfigReloadSuccessful, 1);
    own_->Set(kConfigReloadTimestamp, UnixSeconds(WallNow()));
  }

  // A sidecar that exits takes its application's pod out of service.
  void StayUp() {
    PublishEmptyPage(responder_, *own_);
    if (server_) return;
    for (const http::HostPort& address : FallbackAddresses(sources_)) {
      try {
        return Listen({address}, {});
      } catch (const std::exception& error) {
        LogLimited(LogSeverity::kError, "listen " + ToString(address), error.what());
      }
    }
  }

  const ConfigSources& sources_;
  const BuildInfo& build_;
  std::shared_ptr<metrics::OwnMetrics> own_ = std::make_shared<metrics::OwnMetrics>();
  Responder responder_;
  std::unique_ptr<http::Server> server_;
  std::optional<PollLoop> loop_;
  std::vector<http::HostPort> listen_;
  metrics::LabelValues cluster_labels_;
  std::string state_dir_;
  std::vector<std::string> files_;
  std::size_t digest_ = 0;
  bool sidecar_ = false;
  bool failed_ = false;
  std::int64_t idle_looks_ = 0;
};

}  // namespace

int Serve(const ConfigSources& sources, const BuildInfo& build) {
  const Signals signals;
  // Only a first load that has no port to serve meanwhile can wait for a pipe's writer.
  sources.files->WaitWhile(ConfigFiles::Briefly);
  if (!IsSidecar(sources))
    sources.files->WaitWhile([](Duration) { return !Signals::StopIsPending(); });
  Daemon daemon(sources, build);
  daemon.Load();
  sources.files->WaitWhile(ConfigFiles::Briefly);
  for (;;) {
    const int signal = signals.Await(2s);
    if (signal == SIGINT || signal == SIGTERM) return daemon.Stop();
    signal == SIGHUP ? daemon.Load() : daemon.ReloadIfChanged();
  }
}

int ServeBadFlags(const ConfigSources& sources, const BuildInfo& build,
                  const std::string& problem) {
  const Signals signals;
  Daemon daemon(sources, build);
  for (;;) {
    // Again and again, since a port may come free.
    daemon.Report(problem);
    const int signal = signals.Await(10s);
    if (signal == SIGINT || signal == SIGTERM) return daemon.Stop();
  }
}

}  // namespace lagwatch
