#include "daemon/alertmanager/inquiry.h"

#include <charconv>
#include <nlohmann/json.hpp>
#include <ranges>

#include "daemon/clock.h"
#include "daemon/log/log.h"
#include "daemon/metrics/text_writer.h"
#include "model/phrase.h"

namespace lagwatch::alertmanager {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

// Some ten thousand alerts, within a sidecar's memory.
constexpr std::uint64_t kMostReplyBytes = std::uint64_t{16} << 20U;
// A Date header is cut to the second, and is written before the reply is read.
constexpr Duration kLeastSkew = 3s;

Time TimeIn(const Json& alert, const char* key) { return ParseTime(alert.at(key)).value(); }

std::vector<PartitionId> PartitionsIn(std::string_view list) {
  std::vector<PartitionId> ids;
  for (const auto item : std::views::split(list, ',')) {
    PartitionId id = -1;
    std::from_chars(item.data(), item.data() + item.size(), id);
    if (id >= 0 && (ids.empty() || id > ids.back())) ids.push_back(id);
  }
  return ids;
}

FoundAlert AlertOf(const Json& alert, Duration shift) {
  const Json& annotations = alert.at("annotations");
  return {
      .alert = {.labels = alert.at("labels"),
                .explanation = {.cause = annotations.value("cause", ""),
                                .summary = annotations.value("summary", ""),
                                .evidence = annotations.value("description", ""),
                                .partitions = PartitionsIn(annotations.value("partitions", ""))},
                .starts_at = TimeIn(alert, "startsAt") + shift,
                .ends_at = TimeIn(alert, "endsAt") + shift},
      .updated_at = TimeIn(alert, "updatedAt") + shift};
}

std::string MatcherOf(std::string_view cluster) {
  return "kafka_cluster=\"" + metrics::EscapeLabelValue(RepairUtf8(cluster)) + '"';
}

// What its replicas have between them. Absent if none answers, though one yet may.
std::optional<std::vector<FoundAlert>> Ask(const Target& target, const Posting& posting) {
  std::optional<std::vector<FoundAlert>> found;
  std::vector<std::string> addresses = ReplicasOf(target);
  if (addresses.empty()) addresses.emplace_back();  // A proxy may know the name.
  for (const std::string& address : addresses) {
    http::Call call = {.url = target.url, .address = address, .most_bytes = kMostReplyBytes};
    call.url.path +=
        "/api/v2/alerts?filter=" + http::PercentEncode(MatcherOf(posting.options.cluster_name));
    const http::Reply reply = http::Fetch(call, target.client);
    if (reply.status == 0 || reply.status == 429 || (reply.status > 501)) continue;
    if (!found) found.emplace();
    if (reply.status != 200) {
      LogLimited(
          LogSeverity::kWarning, "alertmanager list " + ToString(target.url),
          "Alertmanager does not list its alerts, so none of an earlier process is adopted.",
          {{"url", ToString(target.url)}, {"error", "HTTP " + std::to_string(reply.status)}});
      continue;
    }
    const Duration skew = reply.date ? *reply.date - WallNow() : Duration{};
    const Duration shift = -posting.wall_offset - (abs(skew) < kLeastSkew ? Duration{} : skew);
    std::ranges::move(ParseActiveAlerts(reply.body, shift), std::back_inserter(*found));
  }
  return found;
}

}  // namespace

std::vector<FoundAlert> ParseActiveAlerts(std::string_view body, Duration shift) {
  std::vector<FoundAlert> found;
  // One alert at a time, since a whole document takes ten times its text.
  const auto take = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth != 1 || event != Json::parse_event_t::object_end) return true;
    try {
      found.push_back(AlertOf(parsed, shift));
    } catch (const std::exception&) {
      return false;
    }
    return false;
  };
  std::ignore = Json::parse(body, take, false);
  return found;
}

void AskAlertmanager(const Target& target, const std::shared_ptr<Board>& board,
                     const std::stop_token& stop) {
  std::uint64_t answered = 0;
  SteadyTime ask_at;
  Duration backoff{};
  while (!stop.stop_requested()) {
    const std::shared_ptr<const Posting> posting = board->latest();
    const bool configured = posting->configurations > answered;
    if ((configured || posting->releases_due) && std::chrono::steady_clock::now() >= ask_at) {
      const std::optional<std::vector<FoundAlert>> found = Ask(target, *posting);
      backoff = found ? 0ms : std::clamp<Duration>(2 * backoff, 250ms, 1min);
      ask_at = std::chrono::steady_clock::now() + std::min(backoff, ResendPeriod(posting->options));
      if (found && configured) board->Offer(*found);
      if (found) board->SettleReleases(*found);
      if (found) answered = posting->configurations;
    }
    board->Await(Board::kNoNews, std::chrono::steady_clock::now() + (posting->options.interval / 4),
                 stop);
  }
}

}  // namespace lagwatch::alertmanager
