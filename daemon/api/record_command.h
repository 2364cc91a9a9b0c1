// The shell command that prints one record, for a person to run. lagwatch never reads payloads.
#pragma once

#include <optional>
#include <string>

#include "daemon/publication.h"

namespace lagwatch::api {

// Without an offset, the partition's first record. The command joins no group and commits
// nothing, and passes over aborted records. Whatever came from Kafka is quoted for the shell.
std::string ShowRecordCommand(const Publication& latest, const Name& topic, PartitionId partition,
                              std::optional<Offset> offset);

}  // namespace lagwatch::api
