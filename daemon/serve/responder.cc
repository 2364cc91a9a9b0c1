#include "daemon/serve/responder.h"

#include "daemon/api/api.h"
#include "daemon/clock.h"
#include "daemon/page/page.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// The rules take a second for the largest cluster, so only a wedged loop is away for this long.
constexpr Duration kLongestWait = 10s;

http::Response Wedged() { return {.status = 503, .body = "The poll loop has stopped.\n"}; }

// A proxy may or may not take the prefix off.
std::string_view WithoutPrefix(std::string_view target, const std::string& prefix) {
  return target.starts_with(prefix + "/") ? target.substr(prefix.size()) : target;
}

std::string_view PathOf(std::string_view target) { return target.substr(0, target.find('?')); }

}  // namespace

void Responder::SetPaths(std::string metrics_path, std::string prefix) {
  const std::scoped_lock lock(mutex_);
  state_.metrics_path = std::move(metrics_path);
  state_.prefix = std::move(prefix);
}

void Responder::SetConfigError(std::optional<std::string> error) {
  const std::scoped_lock lock(mutex_);
  state_.config_error = std::move(error);
}

void Responder::Withdraw() {
  std::shared_ptr<const Edition> old;  // Freed outside the lock.
  const std::scoped_lock lock(mutex_);
  edition_.swap(old);
}

void Responder::Publish(std::shared_ptr<const Publication> publication,
                        metrics::PageOptions options, std::string own) {
  std::unique_lock lock(mutex_);
  if (publication) interval_ = publication->interval;
  const bool expected = forecast_.ExpectsScrape(Steady::now(), interval_);
  lock.unlock();
  auto edition = std::make_shared<const Edition>(
      Edition{std::move(publication), std::move(options), std::move(own)});
  std::shared_ptr<const std::string> page = expected ? PageOf(*edition) : nullptr;
  lock.lock();
  state_.ready = edition->publication != nullptr;
  edition_.swap(edition);
  page_.swap(page);
  lock.unlock();
  published_.NotifyAll();
}

std::shared_ptr<const Responder::Edition> Responder::AwaitEdition(
    std::unique_lock<std::mutex>& lock) {
  published_.WaitUntil(lock, Steady::now() + kLongestWait, [&] { return edition_ != nullptr; });
  return edition_;
}

std::shared_ptr<const std::string> Responder::PageOf(const Edition& edition) {
  static const Publication kNothing;
  const std::scoped_lock lock(compressor_mutex_);
  return compressor_.Make(edition.publication ? *edition.publication : kNothing, edition.options,
                          edition.own);
}

http::Response Responder::Scrape() {
  std::unique_lock lock(mutex_);
  forecast_.NoteScrape(Steady::now(), interval_);
  const std::shared_ptr<const Edition> edition = page_ ? nullptr : AwaitEdition(lock);
  std::shared_ptr<const std::string> page = page_;
  if (!page) {
    if (!edition) return Wedged();
    lock.unlock();
    page = PageOf(*edition);
    lock.lock();
    if (edition_ == edition) page_ = page;
  }
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .gzip = page};
}

http::Response Responder::AnswerApi(std::string_view target, const State& state) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Edition> edition = AwaitEdition(lock);
  lock.unlock();
  if (!edition) return Wedged();
  const Publication* publication = edition->publication.get();
  const ProcessStatus process = {
      .now = WallNow() - (publication != nullptr ? publication->wall_offset : Duration{}),
      .version = state.version,
      .config_error = state.config_error,
      .incidents = &incidents_};
  std::optional<ApiReply> reply = ServeApi(target, publication, process);
  if (!reply) return {.status = 404, .body = "Not found\n"};
  return {.status = reply->status,
          .content_type = "application/json",
          .headers = {{"Cache-Control", "no-store"}},
          .body = std::move(reply->body)};
}

void Responder::ExpectWithin(Duration most) {
  const std::scoped_lock lock(mutex_);
  state_.expected_by = Steady::now() + most;
}

bool Responder::IsScrape(std::string_view target) const {
  const std::scoped_lock lock(mutex_);
  return PathOf(WithoutPrefix(target, state_.prefix)) == state_.metrics_path;
}

http::Response Responder::Answer(std::string_view target) {
  std::unique_lock lock(mutex_);
  const State state = state_;
  lock.unlock();
  if (!state.prefix.empty() && PathOf(target) == state.prefix)
    return {.status = 302, .headers = {{"Location", state.prefix + "/"}}};
  target = WithoutPrefix(target, state.prefix);
  const std::string_view path = PathOf(target);

  if (path == "/healthz" || path == "/-/healthy") {
    const bool wedged = state.expected_by && Steady::now() > *state.expected_by;
    return wedged ? Wedged() : http::Response{.body = "ok"};
  }
  if (path == "/-/ready") {
    return {.status = state.ready ? 200 : 503,
            .body = state.ready ? "ok" : "No cycle has ended yet.\n"};
  }
  if (path == state.metrics_path) return Scrape();
  if (const std::optional<PageFile> file = FindPageFile(path)) {
    return {.content_type = std::string(file->content_type),
            .headers = file->headers,
            .body = std::string(file->body)};
  }
  return AnswerApi(target, state);
}

}  // namespace lagwatch
