// The API's documents, and how the model's values are written in them. Unknown is always null.
#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "daemon/api/api.h"
#include "daemon/publication.h"
#include "model/incident.h"
#include "model/text.h"

namespace lagwatch::api {

using Json = nlohmann::ordered_json;

// Writes the model's times as wall-clock times, so that they match the user's logs.
struct WallClock {
  Duration offset{};

  Json operator()(std::optional<Time> time) const {
    return time ? Json(FormatTime(*time + offset)) : Json();
  }
};

// Each throws RequestError for a bad `query`.
Json StatusView(const Publication* latest, const ProcessStatus& process);
Json AlertListView(const Publication& latest, std::string_view query);
Json GroupListView(const Publication& latest, std::string_view query);
Json GroupView(const Publication& latest, std::string_view name);
Json IncidentListView(const IncidentBook& book, std::string_view query);
Json IncidentView(const IncidentBook& book, const std::string& id, Duration window);

// Its times are wall-clock times.
Json IncidentView(const Incident& incident);
Json IdentityView(const Member& member);
Json AssignmentView(const std::vector<TopicPartitions>& assignment);
Json GapsView(std::span<const Gap> gaps, WallClock wall);
Json AlertView(const Alert& alert, WallClock wall);

// The fields that a group has both in the list and on its own.
Json GroupHeadView(const Group& group, const GroupReport& report);

inline Json Show(std::string_view bytes) { return RepairUtf8(bytes); }
inline Json Show(const Name& name) { return Show(name.view()); }
inline Json Show(Duration duration) { return Seconds(duration); }
inline Json Show(const Reading& reading) { return reading.offset; }
inline Json Show(std::int32_t number) { return number; }
inline Json Show(std::int64_t number) { return number; }
inline Json Show(double rate) { return std::round(rate * 1000) / 1000; }

template <typename T>
Json Show(const std::optional<T>& value) {
  return value ? Show(*value) : Json();
}

inline void PutLag(Json& object, std::optional<std::int64_t> lag, std::optional<Age> age) {
  object["lag"] = Show(lag);
  object["lag_seconds"] = age ? Show(age->value) : Json();
  object["lag_seconds_lower_bound"] = age && age->lower_bound;
}

}  // namespace lagwatch::api
