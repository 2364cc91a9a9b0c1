#include "daemon/alertmanager/board.h"

#include <nlohmann/json.hpp>

#include "daemon/http/url.h"
#include "model/text.h"

namespace lagwatch::alertmanager {
namespace {

// Longer than a restart with no state takes to find an incident again. A resolve that could not
// be delivered in this time is no longer needed either.
constexpr int kWindowsOfLife = 6;

}  // namespace

void Board::Configure(BoardOptions options) {
  const std::scoped_lock lock(mutex_);
  options_ = std::move(options);
}

void Board::Post(const Report& report, Duration wall_offset) {
  const std::scoped_lock lock(mutex_);
  wall_offset_ = wall_offset;
  std::map<Labels, Entry> entries;
  for (const Alert& alert : report.alerts) {
    if (alert.phase == AlertPhase::kPending ||
        (alert.severity == Severity::kInfo && !options_.send_info))
      continue;
    const auto before = entries_.find(alert.labels);
    Entry entry = {.alert = alert};
    if (alert.phase == AlertPhase::kFiring) {
      const bool known = before != entries_.end() && before->second.alert.phase == alert.phase;
      entry.version = known ? before->second.version : ++version_;
    }
    entries.try_emplace(alert.labels, std::move(entry));
  }
  for (auto& [labels, entry] : entries_) {
    const std::optional<Time>& resolved_at = entry.alert.resolved_at;
    if (resolved_at <= report.at - (kWindowsOfLife * options_.window)) continue;
    // Other copies of lagwatch see the recovery up to a poll later. A resend of theirs that came
    // after this resolve would page again.
    if (entry.version == 0 && report.at - *resolved_at >= Scaled(options_.interval, 2.5))
      entry.version = ++version_;
    entries.try_emplace(labels, std::move(entry));
  }
  entries_ = std::move(entries);
  changed_.NotifyAll();
}

std::string Board::Render(const Alert& alert, Time wall_now) const {
  const Explanation& text = alert.explanation;
  nlohmann::json annotations = {
      {"summary", RepairUtf8(text.summary)},
      {"description", RepairUtf8(DescriptionOf(alert))},
      {"cause", text.cause},
      {"runbook_url", options_.runbook_url + std::string(ToString(alert.kind))}};
  std::string partitions;
  for (const PartitionId id : text.partitions)
    partitions += (partitions.empty() ? "" : ",") + std::to_string(id);
  if (!partitions.empty()) annotations["partitions"] = partitions;

  // After a step of the wall clock, neither time may be in the future or the two out of order.
  const Time ends = alert.resolved_at ? std::min(*alert.resolved_at + wall_offset_, wall_now)
                                      : wall_now + (kWindowsOfLife * options_.window);
  const Time starts = std::min({*alert.fired_at + wall_offset_, wall_now, ends});
  nlohmann::json json = {{"labels", alert.labels},
                         {"annotations", annotations},
                         {"startsAt", FormatTime(starts)},
                         {"endsAt", FormatTime(ends)}};
  if (!options_.external_url.empty()) {
    json["generatorURL"] =
        options_.external_url +
        (alert.group ? "/#/group/" + http::PercentEncode(RepairUtf8(alert.group->view())) : "/");
  }
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Board::News Board::Since(std::uint64_t version, bool resend) const {
  const Time now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const std::scoped_lock lock(mutex_);
  News news = {.version = version_};
  for (const auto& [labels, entry] : entries_) {
    if (entry.version > version || (resend && !entry.alert.resolved_at))
      news.alerts.push_back(Render(entry.alert, now));
  }
  return news;
}

void Board::Await(std::uint64_t version, Duration most, const std::stop_token& stop) const {
  const std::stop_callback wake(stop, [this] {
    const std::scoped_lock lock(mutex_);
    changed_.NotifyAll();
  });
  std::unique_lock lock(mutex_);
  changed_.WaitUntil(lock, std::chrono::steady_clock::now() + most,
                     [&] { return version_ > version || stop.stop_requested(); });
}

Duration Board::resend_period() const {
  const std::scoped_lock lock(mutex_);
  return std::min<Duration>(std::chrono::minutes(1), options_.window / 5);
}

}  // namespace lagwatch::alertmanager
