#include "journal/incident_file.h"

#include <sstream>

#include "journal/codec.h"
#include "journal/common_schema.h"
#include "journal/frame.h"
#include "journal/validation.h"
#include "model/phrase.h"

namespace lagwatch {
namespace schema {

template <Is<IncidentAlert> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::kind),   Field(1, &T::severity), Field(2, &T::topic),
    Field(3, &T::labels), Field(4, &T::fired_at), Field(5, &T::resolved_at),
};

template <Is<IncidentCause> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),
    Field(1, &T::kind),
    Field(2, &T::topic),
    Field(3, &T::explanation),
};

template <Is<IncidentPartition> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::topic),     Field(1, &T::partition), Field(2, &T::at),
    Field(3, &T::committed), Field(4, &T::end),       Field(5, &T::owner),
};

template <Is<IncidentSample> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),
    Field(1, &T::lag),
    Field(2, &T::delay),
};

template <Is<RecordCounts> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::lost),
    Field(1, &T::skipped),
    Field(2, &T::rewound),
    Field(3, &T::discarded),
};

template <Is<Rollout> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::from),
    Field(1, &T::to),
    Field(2, &T::members),
};

template <Is<Incident> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),
    Field(1, &T::cluster_name),
    Field(2, &T::group),
    Field(3, &T::topics),
    Field(4, &T::onset),
    Field(5, &T::seen_at),
    Field(6, &T::ending),
    Field(7, &T::alerts),
    Field(8, &T::omitted_alerts),
    Field(9, &T::causes),
    Field(10, &T::omitted_causes),
    Field(11, &T::partitions),
    Field(12, &T::more_partitions),
    Field(13, &T::members),
    Field(14, &T::omitted_members),
    Field(15, &T::events),
    Field(16, &T::omitted_events),
    Field(17, &T::lacks_first_events),
    Field(18, &T::rebalances),
    Field(19, &T::rollouts),
    Field(20, &T::records),
    Field(21, &T::peak_lag),
    Field(22, &T::peak_delay),
    Field(23, &T::samples),
    Field(24, &T::gaps),
    Field(25, &T::protocol),
};

}  // namespace schema

namespace {

constexpr std::string_view kMagic = "LAGWINCI";

}  // namespace

std::string PackIncident(const Incident& incident) {
  return Header(kMagic, kIncidentVersion) + Frame(schema::Encode(incident));
}

Incident UnpackIncident(const std::string& bytes) {
  std::istringstream in(bytes);
  const std::uint32_t version = ReadHeader(in, kMagic, "incident");
  if (version > kIncidentVersion) {
    throw JournalError(
        Say("it has format {}, and this lagwatch reads up to {}", version, kIncidentVersion));
  }
  auto incident = schema::Decode<Incident>(ReadFrame(in));
  Clamp(incident);
  Validate(incident);
  return incident;
}

Incident Shifted(Incident incident, Duration by) {
  ForEachValue(incident, [&]<typename T>(T& value) {
    if constexpr (std::is_same_v<T, Time>) value += by;
  });
  return incident;
}

}  // namespace lagwatch
