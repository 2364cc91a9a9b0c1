#include "daemon/alertmanager/notifier.h"

#include <limits>
#include <span>
#include <thread>

#include "daemon/log/log.h"

namespace lagwatch::alertmanager {
namespace {

using namespace std::chrono_literals;
using enum metrics::Metric;

constexpr std::size_t kAlertsPerRequest = 64;
constexpr std::size_t kMostReplicas = 16;
constexpr std::uint64_t kNoNews = std::numeric_limits<std::uint64_t>::max();

// Keeps one replica up to date.
struct Sender {
  Target target;
  std::string address;  // Empty while the name does not resolve.
  std::shared_ptr<Board> board;
  std::shared_ptr<metrics::OwnMetrics> metrics;

  metrics::LabelValues labels() const { return {ToString(target.url), address}; }

  void Complain(const std::string& problem) const {
    metrics->Add(kAlertmanagerErrors, 1, labels());
    LogLimited(LogSeverity::kWarning, "alertmanager " + ToString(target.url) + address,
               "Alertmanager did not take alerts.",
               {{"url", ToString(target.url)}, {"address", address}, {"error", problem}});
  }

  // False if the batch should be tried again.
  bool Send(std::span<const std::string> alerts) const {
    http::Call call = {.url = target.url, .json = "[", .address = address};
    call.url.path += "/api/v2/alerts";
    for (const std::string& alert : alerts)
      call.json.append(call.json.size() > 1 ? "," : "").append(alert);
    call.json += ']';
    const auto began = std::chrono::steady_clock::now();
    const http::Reply reply = http::Fetch(call, target.client);
    metrics->Observe(
        kAlertmanagerLatency,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(), labels());
    if (reply.status / 100 == 2) {
      metrics->Add(kAlertmanagerSent, static_cast<double>(alerts.size()), labels());
      return true;
    }
    Complain(reply.status == 0 ? reply.error
                               : "HTTP " + std::to_string(reply.status) + " " +
                                     Redact(reply.body).substr(0, 200));
    // These blame the content, and one bad alert must not take its batch with it.
    if (reply.status != 400 && reply.status != 413 && reply.status != 422) return false;
    if (alerts.size() > 1)
      return Send(alerts.first(alerts.size() / 2)) && Send(alerts.subspan(alerts.size() / 2));
    // If an empty batch is refused too, the alert was not at fault.
    if (alerts.empty() || !Send({})) return false;
    metrics->Add(kAlertmanagerDropped, 1, labels());
    return true;
  }

  bool SendAll(std::span<const std::string> alerts) const {
    do {
      metrics->Set(kAlertmanagerQueue, static_cast<double>(alerts.size()), labels());
      const std::span batch = alerts.first(std::min(alerts.size(), kAlertsPerRequest));
      if (!Send(batch)) return false;
      alerts = alerts.subspan(batch.size());
    } while (!alerts.empty());
    metrics->Set(kAlertmanagerQueue, 0, labels());
    return true;
  }

  void operator()(const std::stop_token& stop) const {
    for (const auto counter : {kAlertmanagerSent, kAlertmanagerErrors, kAlertmanagerDropped})
      metrics->Add(counter, 0, labels());
    std::uint64_t delivered = 0;
    auto resend_at = std::chrono::steady_clock::now();
    Duration backoff = 250ms;
    while (!stop.stop_requested()) {
      const auto now = std::chrono::steady_clock::now();
      const Board::News news = board->Since(delivered, now >= resend_at);
      const bool up = SendAll(news.alerts);
      metrics->Set(kAlertmanagerUp, up ? 1 : 0, labels());
      if (!up) {
        // It may have restarted, and it keeps alerts only in memory.
        resend_at = now;
        board->Await(kNoNews, backoff, stop);
        backoff = std::min(2 * backoff, board->resend_period() / 4);
        continue;
      }
      delivered = news.version;
      backoff = 250ms;
      if (now >= resend_at) resend_at = now + board->resend_period();
      board->Await(delivered,
                   std::chrono::ceil<Duration>(resend_at - std::chrono::steady_clock::now()), stop);
    }
    for (const auto metric : {kAlertmanagerUp, kAlertmanagerSent, kAlertmanagerErrors,
                              kAlertmanagerDropped, kAlertmanagerQueue, kAlertmanagerLatency}) {
      metrics->Remove(metric, labels());
    }
  }
};

// Alertmanager's replicas share notifications, not alerts, so each address gets its own sender.
void FollowReplicas(Sender sender, const std::stop_token& stop) {
  std::map<std::string, std::stop_source> replicas;
  while (!stop.stop_requested()) {
    std::vector<std::string> addresses = http::Resolve(sender.target.url.host);
    addresses.resize(std::min(addresses.size(), kMostReplicas));
    if (addresses.empty() && replicas.empty()) addresses.emplace_back();
    std::erase_if(replicas, [&](auto& replica) {
      return !addresses.empty() && std::ranges::count(addresses, replica.first) == 0 &&
             std::stop_source(replica.second).request_stop();
    });
    for (const std::string& address : addresses) {
      sender.address = address;
      if (!replicas.contains(address)) std::thread(sender, replicas[address].get_token()).detach();
    }
    sender.board->Await(kNoNews, sender.board->resend_period() / 2, stop);
  }
  for (auto& [address, source] : replicas) source.request_stop();
}

}  // namespace

Notifier::Notifier(std::shared_ptr<metrics::OwnMetrics> metrics) : metrics_(std::move(metrics)) {}

Notifier::~Notifier() {
  for (auto& [target, source] : running_) source.request_stop();
}

void Notifier::Configure(const std::vector<Target>& targets, const BoardOptions& options) {
  board_->Configure(options);
  std::erase_if(running_, [&](auto& entry) {
    return std::ranges::count(targets, entry.first) == 0 &&
           std::stop_source(entry.second).request_stop();
  });
  for (const Target& target : targets) {
    if (std::ranges::any_of(running_, [&](const auto& entry) { return entry.first == target; }))
      continue;
    const std::stop_source& source = running_.emplace_back(target, std::stop_source()).second;
    // Detached, since a resolver or a dead peer can hold a thread for many seconds.
    std::thread(FollowReplicas, Sender{.target = target, .board = board_, .metrics = metrics_},
                source.get_token())
        .detach();
  }
}

void Notifier::Publish(const Publication& publication) {
  board_->Post(publication.report, publication.wall_offset);
}

}  // namespace lagwatch::alertmanager
