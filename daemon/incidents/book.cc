#include "daemon/incidents/book.h"

#include <ranges>

#include "journal/incident_file.h"

namespace lagwatch {
namespace {

// What a file takes on disk, which is also about what it takes in memory, with its head.
std::uint64_t CostOf(const std::string& bytes) {
  constexpr std::uint64_t kBlock = 4096;
  return (bytes.size() + kBlock - 1) / kBlock * kBlock;
}

}  // namespace

void IncidentBook::Save(Incident incident) {
  incident = Shifted(std::move(incident), wall_offset_);
  entries_[incident.id] = {.head = HeadOf(incident),
                           .bytes = std::make_shared<const std::string>(PackIncident(incident))};
  changed_ = true;
}

void IncidentBook::Adopt(const IncidentFiles& files) {
  const std::scoped_lock lock(mutex_);
  // Newest first, so that it is the one that goes on if a subject has two that are open.
  for (const auto& [id, bytes] : std::views::reverse(files)) {
    changed_ = true;
    if (entries_.contains(id)) continue;
    Incident incident = UnpackIncident(*bytes);
    entries_[id] = {.head = HeadOf(incident), .bytes = bytes};
    if (incident.ending != Ending::kOpen) continue;
    if (auto ended = recorder_.Resume(Shifted(std::move(incident), -wall_offset_))) {
      Save(std::move(*ended));
    }
  }
}

void IncidentBook::Follow(Publication& publication, const RuleOptions& options) {
  const std::scoped_lock lock(mutex_);
  wall_offset_ = publication.wall_offset;
  for (Incident& incident :
       recorder_.Follow(publication.snapshot, publication.report, options, wall_offset_)) {
    Save(std::move(incident));
  }
}

void IncidentBook::SaveOpen() {
  const std::scoped_lock lock(mutex_);
  recorder_.ForEachOpen([this](const Incident& incident) { Save(incident); });
}

std::optional<IncidentFiles> IncidentBook::Settle(const IncidentBudget& budget, Time wall_now) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t cost = 0;
  for (const auto& [id, entry] : entries_) cost += CostOf(*entry.bytes);
  for (const Severity most : {Severity::kInfo, Severity::kCritical}) {
    for (auto at = entries_.begin(); at != entries_.end();) {
      const auto& [head, bytes] = at->second;
      const bool old = budget.max_age && wall_now - head.seen_at > *budget.max_age;
      const bool over = cost > budget.max_bytes && LeadingAlertOf(head).severity <= most;
      if (head.ending == Ending::kOpen || (!old && !over)) {
        ++at;
        continue;
      }
      cost -= CostOf(*bytes);
      at = entries_.erase(at);
      changed_ = true;
    }
  }
  if (!std::exchange(changed_, false)) return std::nullopt;
  IncidentFiles files;
  for (const auto& [id, entry] : entries_) files.emplace_hint(files.end(), id, entry.bytes);
  return files;
}

void IncidentBook::ForEach(const std::function<void(const Incident&, Duration)>& visit) const {
  recorder_.ForEachOpen([&](const Incident& incident) { visit(incident, wall_offset_); });
  for (const auto& [id, entry] : entries_) {
    if (entry.head.ending != Ending::kOpen) visit(entry.head, Duration{});
  }
}

IncidentBook::Page IncidentBook::List(const std::function<bool(const Incident&)>& matches,
                                      std::size_t offset, std::size_t limit) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<const Incident*, Duration>> found;
  ForEach([&](const Incident& incident, Duration shift) {
    if (shift == Duration{} ? matches(incident) : matches(Shifted(HeadOf(incident), shift))) {
      found.emplace_back(&incident, shift);
    }
  });
  std::ranges::sort(found, std::greater(), [](const auto& one) {
    return std::pair(one.first->ending == Ending::kOpen, std::string_view(one.first->id));
  });
  Page page = {.total = found.size()};
  for (const auto& [incident, shift] : found | std::views::drop(offset) | std::views::take(limit)) {
    page.heads.push_back(Shifted(HeadOf(*incident), shift));
  }
  return page;
}

std::optional<Incident> IncidentBook::Find(const std::string& id, Duration slack) const {
  const std::optional<IncidentId> wanted = ParseIncidentId(id);
  if (!wanted) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const Incident* best = nullptr;
  Duration least = slack;
  ForEach([&](const Incident& incident, Duration shift) {
    if (!incident.id.ends_with(wanted->subject)) return;
    const Time at = wanted->alerted_at - shift;
    const Duration off = incident.id == id
                             ? Duration::min()
                             : std::max({Duration{}, incident.onset - at, at - incident.seen_at});
    if (off > least) return;
    best = &incident;
    least = off;
  });
  if (best == nullptr) return std::nullopt;
  if (best->ending == Ending::kOpen) return Shifted(*best, wall_offset_);
  return UnpackIncident(*entries_.at(best->id).bytes);
}

}  // namespace lagwatch
