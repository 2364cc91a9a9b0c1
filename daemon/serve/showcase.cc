#include "daemon/serve/showcase.h"

#include "daemon/api/api.h"
#include "daemon/clock.h"
#include "daemon/page/page.h"

namespace lagwatch {
namespace {

// A proxy may or may not take the prefix off.
std::string_view WithoutPrefix(std::string_view target, const std::string& prefix) {
  return target.starts_with(prefix + "/") ? target.substr(prefix.size()) : target;
}

std::string_view PathOf(std::string_view target) { return target.substr(0, target.find('?')); }

}  // namespace

void Showcase::SetPaths(std::string metrics_path, std::string prefix) {
  const std::scoped_lock lock(mutex_);
  state_.metrics_path = std::move(metrics_path);
  state_.prefix = std::move(prefix);
}

void Showcase::SetConfigError(std::optional<std::string> error) {
  const std::scoped_lock lock(mutex_);
  state_.config_error = std::move(error);
}

void Showcase::Publish(std::shared_ptr<const Publication> publication,
                       std::string gzipped_metrics) {
  auto metrics = std::make_shared<const std::string>(std::move(gzipped_metrics));
  // Swapped, so that the old ones are freed outside the lock.
  const std::scoped_lock lock(mutex_);
  state_.publication.swap(publication);
  state_.metrics.swap(metrics);
}

void Showcase::ExpectWithin(Duration most) {
  const std::scoped_lock lock(mutex_);
  state_.expected_by = std::chrono::steady_clock::now() + most;
}

bool Showcase::IsScrape(std::string_view target) const {
  const std::scoped_lock lock(mutex_);
  return PathOf(WithoutPrefix(target, state_.prefix)) == state_.metrics_path;
}

http::Response Showcase::Answer(std::string_view target) const {
  std::unique_lock lock(mutex_);
  const State state = state_;
  lock.unlock();
  if (!state.prefix.empty() && PathOf(target) == state.prefix)
    return {.status = 302, .headers = {{"Location", state.prefix + "/"}}};
  target = WithoutPrefix(target, state.prefix);
  const std::string_view path = PathOf(target);

  if (path == "/healthz" || path == "/-/healthy") {
    const bool wedged = state.expected_by && std::chrono::steady_clock::now() > *state.expected_by;
    return {.status = wedged ? 503 : 200, .body = wedged ? "The poll loop has stopped.\n" : "ok"};
  }
  if (path == "/-/ready") {
    return {.status = state.publication ? 200 : 503,
            .body = state.publication ? "ok" : "No cycle has ended yet.\n"};
  }
  if (path == state.metrics_path) {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .gzip = state.metrics};
  }
  const ProcessStatus process = {
      .now = WallNow() - (state.publication ? state.publication->wall_offset : Duration{}),
      .version = state.version,
      .config_error = state.config_error,
      .incidents = &incidents_};
  if (std::optional<ApiReply> reply = ServeApi(target, state.publication.get(), process)) {
    return {.status = reply->status,
            .content_type = "application/json",
            .headers = {{"Cache-Control", "no-store"}},
            .body = std::move(reply->body)};
  }
  if (const std::optional<PageFile> file = FindPageFile(path)) {
    return {.content_type = std::string(file->content_type),
            .headers = file->headers,
            .body = std::string(file->body)};
  }
  return {.status = 404, .body = "Not found\n"};
}

}  // namespace lagwatch
