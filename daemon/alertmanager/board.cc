#include "daemon/alertmanager/board.h"

#include <algorithm>
#include <utility>

namespace lagwatch::alertmanager {
namespace {

// Longer than a restart with no state takes to find an incident again.
constexpr int kWindowsOfLife = 6;

// Other copies of lagwatch see a recovery up to a poll later. A resend of theirs that came after
// this one's resolve would page again.
constexpr double kPollsToHoldResolve = 2.5;

// A changed ConfigMap takes a minute or two to reach each pod.
constexpr int kWindowsToHoldRelease = 2;

// Labels are valid UTF-8, which never holds this byte.
std::string KeyOf(const Labels& labels) {
  std::string key;
  for (const auto& [name, value] : labels) key.append(name + '\xFF').append(value) += '\xFF';
  return key;
}

std::shared_ptr<const Alert> Resolved(Alert alert, Time at) {
  alert.phase = AlertPhase::kResolved;
  alert.resolved_at = at;
  return std::make_shared<const Alert>(std::move(alert));
}

}  // namespace

Duration ResendPeriod(const BoardOptions& options) {
  return std::min<Duration>(std::chrono::minutes(1), options.window / 5);
}

Duration AlertLifetime(const BoardOptions& options) { return kWindowsOfLife * options.window; }

void Board::Configure(BoardOptions options) {
  const std::scoped_lock lock(writer_mutex_);
  options_ = std::move(options);
  ++configurations_;
  Publish();
}

void Board::TakeFiring(const Alert& alert) {
  const auto [place, is_new] = entries_.try_emplace(KeyOf(alert.labels));
  Entry& entry = place->second;
  if (entry.seen_in == reports_) return;
  entry.seen_in = reports_;
  PostedAlert& posted = entry.posted;
  if (alert.unconfirmed) {
    posted.version = 0;
  } else if (posted.version == 0 || posted.alert->phase != AlertPhase::kFiring ||
             posted.alert->fired_at != alert.fired_at) {
    posted.version = ++version_;
    posted.restored = is_new && alert.fired_at < at_;
  }
  posted.alert = std::make_shared<const Alert>(alert);
}

// An unconfirmed alert is resolved too. The stop may only have looked long because a clock was
// wrong, and then Alertmanager still has it.
void Board::TakeResolved(const Alert& alert) {
  Entry& entry = entries_[KeyOf(alert.labels)];
  if (entry.seen_in == reports_) return;  // It fires again already.
  entry.posted = {.alert = Resolved(alert, alert.resolved_at.value_or(at_))};
}

void Board::Post(const Report& report, Duration wall_offset) {
  const std::scoped_lock lock(writer_mutex_);
  ++reports_;
  at_ = report.at;
  wall_offset_ = wall_offset;
  for (const Alert& alert : report.alerts) {
    if (alert.severity == Severity::kInfo && !options_.send_info) continue;
    if (alert.phase == AlertPhase::kFiring) TakeFiring(alert);
    if (alert.phase == AlertPhase::kResolved) TakeResolved(alert);
  }
  for (auto& [key, entry] : entries_) {
    if (entry.seen_in != reports_ && entry.posted.alert->phase == AlertPhase::kFiring)
      entry.posted = {.alert = Resolved(*entry.posted.alert, at_)};
  }
  std::erase_if(entries_, [&](const auto& item) {
    const Alert& alert = *item.second.posted.alert;
    return alert.phase == AlertPhase::kResolved &&
           at_ - *alert.resolved_at >= AlertLifetime(options_);
  });
  Publish();
}

void Board::Offer(const std::vector<FoundAlert>& found) {
  const std::scoped_lock lock(writer_mutex_);
  for (const FoundAlert& one : found) offered_.push_back(one.alert);
}

std::vector<ActiveAlert> Board::TakeOffered() {
  const std::scoped_lock lock(writer_mutex_);
  return std::exchange(offered_, {});
}

bool Board::IsReleaseDue(const PostedAlert& posted) const {
  return posted.version == 0 && posted.alert->released &&
         at_ - *posted.alert->resolved_at >= kWindowsToHoldRelease * options_.window;
}

void Board::SettleReleases(const std::vector<FoundAlert>& found) {
  const std::scoped_lock lock(writer_mutex_);
  for (const FoundAlert& one : found) {
    const auto entry = entries_.find(KeyOf(one.alert.labels));
    if (entry == entries_.end() || !IsReleaseDue(entry->second.posted)) continue;
    // This process's own last push may have been on its way for a while.
    if (one.updated_at > *entry->second.posted.alert->resolved_at + options_.window) {
      entries_.erase(entry);
    }
  }
  for (auto& [key, entry] : entries_) {
    if (IsReleaseDue(entry.posted)) entry.posted.version = ++version_;
  }
  Publish();
}

void Board::Publish() {
  const Duration hold = Scaled(options_.interval, kPollsToHoldResolve);
  Posting posting = {.at = at_,
                     .wall_offset = wall_offset_,
                     .options = options_,
                     .configurations = configurations_};
  posting.alerts.reserve(entries_.size());
  for (auto& [key, entry] : entries_) {
    PostedAlert& posted = entry.posted;
    posting.releases_due = posting.releases_due || IsReleaseDue(posted);
    if (posted.version == 0 && posted.alert->phase == AlertPhase::kResolved &&
        !posted.alert->released && (draining_ || at_ - *posted.alert->resolved_at >= hold)) {
      posted.version = ++version_;
    }
    if (posted.version != 0) posting.alerts.push_back(posted);
  }
  posting.version = version_;
  auto shared = std::make_shared<const Posting>(std::move(posting));
  // Swapped, so that the old one is freed outside the lock.
  const std::scoped_lock lock(mutex_);
  latest_.swap(shared);
  changed_.NotifyAll();
}

std::shared_ptr<const Posting> Board::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

void Board::Await(std::uint64_t version, SteadyTime deadline, const std::stop_token& stop) const {
  const std::stop_callback wake(stop, [this] {
    const std::scoped_lock lock(mutex_);
    changed_.NotifyAll();
  });
  std::unique_lock lock(mutex_);
  changed_.WaitUntil(lock, deadline,
                     [&] { return latest_->version > version || stop.stop_requested(); });
}

void Board::Acknowledge(const void* sender, std::uint64_t version) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(acknowledged_[sender], version) != version) changed_.NotifyAll();
}

void Board::Forget(const void* sender) {
  const std::scoped_lock lock(mutex_);
  acknowledged_.erase(sender);
  changed_.NotifyAll();
}

bool Board::Drain(SteadyTime deadline) {
  {
    const std::scoped_lock lock(writer_mutex_);
    if (!std::exchange(draining_, true)) Publish();
  }
  std::unique_lock lock(mutex_);
  return changed_.WaitUntil(lock, deadline, [&] {
    return std::ranges::all_of(
        acknowledged_, [&](const auto& sender) { return sender.second == latest_->version; });
  });
}

}  // namespace lagwatch::alertmanager
