#include "daemon/alertmanager/outbox.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace lagwatch::alertmanager {
namespace {

constexpr SteadyTime kNever = SteadyTime::min();

bool IsResolve(const PostedAlert& posted) { return posted.alert->phase == AlertPhase::kResolved; }

// The least goes first.
auto RankOf(const Outbox::Item& item) {
  const Alert& alert = *item.posted.alert;
  const Time changed_at = IsResolve(item.posted) ? *alert.resolved_at : *alert.fired_at;
  return std::tuple(item.sent_at, -static_cast<int>(alert.severity), -changed_at.time_since_epoch(),
                    IsResolve(item.posted), item.posted.version);
}

}  // namespace

std::size_t Outbox::Follow(std::shared_ptr<const Posting> posting) {
  if (posting == posting_) return 0;
  std::unordered_map<std::uint64_t, Item> before;
  for (std::deque<Item>* queue : {&changes_, &resends_}) {
    for (Item& item : *queue) before[item.posted.version] = std::move(item);
    queue->clear();
  }
  const std::unordered_set<std::uint64_t> sent = std::exchange(sent_resolves_, {});
  for (const PostedAlert& posted : posting->alerts) {
    if (sent.contains(posted.version)) {
      sent_resolves_.insert(posted.version);
      continue;
    }
    Item item = {.posted = posted, .change = posting_ != nullptr && !posted.restored};
    if (const auto known = before.extract(posted.version)) {
      item.change = known.mapped().change;
      item.sent_at = known.mapped().sent_at;
    }
    (item.change ? changes_ : resends_).push_back(std::move(item));
  }
  std::ranges::sort(changes_, {}, RankOf);
  std::ranges::sort(resends_, {}, RankOf);
  posting_ = std::move(posting);
  return static_cast<std::size_t>(std::ranges::count_if(before, [&](const auto& gone) {
    const PostedAlert& posted = gone.second.posted;
    return IsResolve(posted) &&
           posting_->at - *posted.alert->resolved_at >= AlertLifetime(posting_->options);
  }));
}

std::size_t Outbox::SentBy(SteadyTime time) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(resends_, time, {}, &Item::sent_at) -
                                  resends_.begin());
}

std::size_t Outbox::DueResends(SteadyTime now) const {
  return SentBy(std::max<SteadyTime>(now - ResendPeriod(posting_->options), refilled_at_));
}

std::vector<Outbox::Item> Outbox::Next(std::size_t most, SteadyTime now) const {
  // An alert that expires is resolved falsely, and pages again. So those that are halfway there
  // get half of the request, however many changes wait.
  const std::size_t expiring =
      std::min(SentBy(now - (AlertLifetime(posting_->options) / 2)), most / 2);
  const std::size_t changes = std::min(changes_.size(), most - expiring);
  const std::size_t resends = std::min(DueResends(now), most - changes);
  std::vector<Item> batch(changes + resends);
  std::copy_n(resends_.begin(), resends, std::copy_n(changes_.begin(), changes, batch.begin()));
  return batch;
}

void Outbox::MarkSent(std::span<const Item> batch, SteadyTime now) {
  for (const Item& sent : batch) {
    std::deque<Item>& queue = sent.change ? changes_ : resends_;
    // It is at the front, unless a newer posting came in between.
    const auto place = std::ranges::find(queue, sent.posted.version,
                                         [](const Item& item) { return item.posted.version; });
    if (place == queue.end()) continue;
    PostedAlert posted = std::move(place->posted);
    queue.erase(place);
    if (IsResolve(posted)) {
      sent_resolves_.insert(posted.version);
    } else {
      resends_.push_back({.posted = std::move(posted), .sent_at = now});
    }
  }
}

void Outbox::Refill(SteadyTime now) {
  if (refilled_at_ <= now - ResendPeriod(posting_->options)) refilled_at_ = now;
}

std::size_t Outbox::Waiting(SteadyTime now) const { return changes_.size() + DueResends(now); }

bool Outbox::CaughtUp() const { return changes_.empty() && SentBy(kNever) == 0; }

SteadyTime Outbox::NextResend() const {
  if (resends_.empty()) return SteadyTime::max();
  const SteadyTime sent_at = resends_.front().sent_at;
  return sent_at <= refilled_at_ ? sent_at : sent_at + ResendPeriod(posting_->options);
}

}  // namespace lagwatch::alertmanager
