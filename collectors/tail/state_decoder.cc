#include "collectors/tail/state_decoder.h"

#include <algorithm>
#include <array>

#include "collectors/tail/fields.h"

namespace lagwatch {
namespace {

using Key = StateRecord::Key;

// An array of structs, none of whose tags is known.
template <typename ReadFields>
void ReadStructs(Wire& wire, TailCounts& counts, ReadFields read) {
  wire.Array([&] {
    read();
    SkipTags(wire, counts, 0);
  });
}

void SkipPairs(Wire& wire, TailCounts& counts) {
  ReadStructs(wire, counts, [&] {
    wire.String();
    wire.String();
  });
}

void KeepTopicNames(std::vector<Name>& names) {
  std::erase_if(names, [](const Name& name) { return !IsTopicName(name.view()); });
}

void ReadClient(Wire& wire, Member& member) {
  wire.String();  // Its rack.
  member.client_id = wire.String();
  member.host = HostOf(wire.String());
}

void ReadShareMember(Wire& wire, StateRecord& record, TailCounts& counts) {
  ReadClient(wire, record.member);
  KeepTopicNames(record.member.subscription.emplace(ReadTopicNames(wire)));
  SkipTags(wire, counts, 0);
}

void ReadShareEpoch(Wire& wire, StateRecord& record, TailCounts& counts) {
  record.epoch = wire.Read<std::int32_t>();
  wire.Read<std::int64_t>();
  SkipTags(wire, counts, 0);
}

void ReadShareAssignment(Wire& wire, StateRecord& record, TailCounts& counts) {
  record.epoch = wire.Read<std::int32_t>();
  wire.Read<std::int32_t>();
  wire.Read<std::int8_t>();
  ReadStructs(wire, counts, [&] {
    const Name id(ReadTopicId(wire));
    record.member.assignment.push_back({.name = id, .partitions = ReadPartitions(wire)});
  });
  SkipTags(wire, counts, 0);
}

// Those that are being initialised, those that have been, and those that are being deleted.
void ReadShareTopics(Wire& wire, StateRecord& record, TailCounts& counts) {
  for (const bool deleting : {false, false, true}) {
    ReadStructs(wire, counts, [&] {
      const std::string id = ReadTopicId(wire);
      const std::string_view name = wire.String();
      if (deleting) return;
      ReadPartitions(wire);
      if (IsTopicName(name)) record.sources[id] = {Name(name)};
    });
  }
  SkipTags(wire, counts, 0);
}

void ReadStreamsEpoch(Wire& wire, StateRecord& record, TailCounts& counts) {
  constexpr std::uint64_t kKnownTags = 4;
  record.epoch = wire.Read<std::int32_t>();
  wire.Read<std::int64_t>();
  wire.Tags([&](std::uint64_t tag, std::string_view bytes) {
    if (tag == 0) record.validated_epoch = Wire(bytes).Read<std::int32_t>();
    counts.unknown_tags += tag >= kKnownTags ? 1 : 0;
  });
}

void ReadStreamsMember(Wire& wire, StateRecord& record, TailCounts& counts) {
  Member& member = record.member;
  member.instance_id = wire.NullableString();
  ReadClient(wire, member);
  member.poll_timeout = Duration(wire.Read<std::int32_t>());
  wire.Read<std::int32_t>();  // Its topology's epoch.
  member.process = Name(wire.String());
  if (wire.Read<std::int8_t>() >= 0) {  // It has an endpoint for queries.
    wire.String();
    wire.Read<std::uint16_t>();
    SkipTags(wire, counts, 0);
  }
  SkipPairs(wire, counts);
  SkipTags(wire, counts, 0);
}

void ReadAssignmentEpoch(Wire& wire, StateRecord& record, TailCounts& counts) {
  record.epoch = wire.Read<std::int32_t>();
  SkipTags(wire, counts, 1);
}

// The tasks that it has yet to give up follow the others, and are still its own.
void ReadStreamsAssignment(Wire& wire, StateRecord& record, TailCounts& counts) {
  using enum Task::Role;
  constexpr std::int8_t kStable = 1;
  // Each task repeats its subtopology's id, which Streams makes a small number.
  constexpr std::size_t kLongestId = 32;
  record.epoch = wire.Read<std::int32_t>();
  wire.Read<std::int32_t>();
  record.settled = wire.Read<std::int8_t>() == kStable;
  std::vector<Task> tasks;
  for (const Task::Role role : {kActive, kStandby, kWarmUp, kActive, kStandby, kWarmUp}) {
    wire.Array([&] {
      const std::string_view subtopology = wire.String();
      std::vector<PartitionId> partitions = ReadPartitions(wire);
      SkipTags(wire, counts, 1);
      const std::string stem = std::string(subtopology.substr(0, kLongestId)) + "_";
      for (const PartitionId id : partitions)
        tasks.push_back({.id = stem + std::to_string(id), .role = role});
      if (role != kActive) return;
      record.member.assignment.push_back(
          {.name = Name(subtopology), .partitions = std::move(partitions)});
    });
  }
  SkipTags(wire, counts, 0);
  std::ranges::sort(tasks, {}, [](const Task& task) { return std::tie(task.role, task.id); });
  record.member.tasks = SharedArray(std::move(tasks));
}

std::vector<Name> ReadInternalTopics(Wire& wire, TailCounts& counts) {
  std::vector<Name> names;
  ReadStructs(wire, counts, [&] {
    names.emplace_back(wire.String());
    wire.Read<std::int32_t>();
    wire.Read<std::int16_t>();
    SkipPairs(wire, counts);
  });
  return names;
}

void ReadTopology(Wire& wire, StateRecord& record, TailCounts& counts) {
  record.epoch = wire.Read<std::int32_t>();
  ReadStructs(wire, counts, [&] {
    std::vector<Name>& topics = record.sources[std::string(wire.String())];
    topics = ReadTopicNames(wire);
    record.has_patterns = !ReadTopicNames(wire).empty() || record.has_patterns;
    ReadInternalTopics(wire, counts);  // Its changelogs.
    ReadTopicNames(wire);              // The repartition topics that it writes.
    std::ranges::move(ReadInternalTopics(wire, counts), std::back_inserter(topics));
    KeepTopicNames(topics);
    ReadStructs(wire, counts, [&] {  // Which of them are joined.
      for (int list = 0; list < 3; ++list) wire.Array([&] { wire.Read<std::int16_t>(); });
    });
  });
  SkipTags(wire, counts, 0);
}

struct Type {
  std::int16_t number;
  GroupProtocol protocol;
  Key key;
  void (*read)(Wire&, StateRecord&, TailCounts&);
};

// Target assignments, 13 and 21, say nothing that the members' own do not.
constexpr std::array<Type, 9> kTypes = {{
    {10, GroupProtocol::kShare, Key::kMember, ReadShareMember},
    {11, GroupProtocol::kShare, Key::kGroupEpoch, ReadShareEpoch},
    {14, GroupProtocol::kShare, Key::kAssignment, ReadShareAssignment},
    {15, GroupProtocol::kShare, Key::kSources, ReadShareTopics},
    {17, GroupProtocol::kStreams, Key::kGroupEpoch, ReadStreamsEpoch},
    {19, GroupProtocol::kStreams, Key::kMember, ReadStreamsMember},
    {20, GroupProtocol::kStreams, Key::kAssignmentEpoch, ReadAssignmentEpoch},
    {22, GroupProtocol::kStreams, Key::kAssignment, ReadStreamsAssignment},
    {23, GroupProtocol::kStreams, Key::kSources, ReadTopology},
}};

}  // namespace

OffsetsRecord DecodeStateRecord(std::int16_t type, Wire& key, std::optional<std::string_view> value,
                                TailCounts& counts) {
  const auto* const known = std::ranges::find(kTypes, type, &Type::number);
  if (known == kTypes.end()) return {};
  StateRecord record = {.protocol = known->protocol, .key = known->key, .deleted = !value};
  if (record.key == Key::kMember || record.key == Key::kAssignment) record.member.id = key.String();
  Wire wire(value.value_or(""));
  if (value) {
    if (wire.Read<std::int16_t>() != 0) {
      ++counts.unknown_versions;
      return {};
    }
    wire.BeFlexible(true);
    known->read(wire, record, counts);
    Normalize(record.member.assignment);
  }
  if (key.ok() && wire.ok()) return record;
  ++counts.malformed;
  return {};
}

}  // namespace lagwatch
