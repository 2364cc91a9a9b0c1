#include "daemon/replay/excerpt.h"

#include <filesystem>

#include "journal/segment.h"
#include "model/text.h"

namespace lagwatch {

Excerpt::Excerpt(const std::string& path, std::ostream& standard, NameFilter groups,
                 Checkpoint checkpoint)
    : path_(path), groups_(std::move(groups)), out_(path == "-" ? standard : file_) {
  if (path != "-") {
    if (std::filesystem::exists(path)) throw JournalError(path + " exists already");
    file_.open(path, std::ios::binary);
  }
  RuleState& state = checkpoint.state;
  if (groups_.matches) {
    // What is true of the whole cluster cannot be told from a part of it, and names the rest.
    checkpoint.settings.cluster_alerts = false;
    state.alerts.clear();
    std::erase_if(state.to_adopt, [&](const ActiveAlert& one) { return !Selects(one.labels); });
    std::erase_if(state.resolved, [&](const Alert& one) { return !Selects(one.labels); });
    std::erase_if(state.groups,
                  [&](const GroupMemory& group) { return !groups_.matches(group.name.view()); });
    for (const GroupMemory& group : state.groups) {
      for (const GroupTopicMemory& topic : group.topics) topics_.insert(topic.name);
    }
    std::erase_if(state.topics,
                  [&](const TopicMemory& topic) { return !topics_.contains(topic.name); });
  }
  out_ << SegmentOpening(checkpoint);
}

bool Excerpt::Selects(const Labels& labels) const {
  const auto group = labels.find("consumergroup");
  return group != labels.end() && groups_.matches(RestoreBytes(group->second));
}

void Excerpt::Add(Snapshot snapshot) {
  if (groups_.matches) {
    std::erase_if(snapshot.groups,
                  [&](const Group& group) { return !groups_.matches(group.name.view()); });
    for (const Group& group : snapshot.groups) {
      for (const TopicCommits& topic : group.commits) topics_.insert(topic.name);
      for (const Member& member : group.members) {
        for (const TopicPartitions& topic : member.assignment) topics_.insert(topic.name);
      }
    }
    std::erase_if(snapshot.topics,
                  [&](const Topic& topic) { return !topics_.contains(topic.name); });
    std::erase_if(snapshot.look_back.groups,
                  [&](const GroupPast& past) { return !groups_.matches(past.name.view()); });
    std::erase_if(snapshot.look_back.logs,
                  [&](const LogPast& log) { return !topics_.contains(log.name); });
    std::erase_if(snapshot.released_groups,
                  [&](const Name& name) { return !groups_.matches(name.view()); });
    std::erase_if(snapshot.active_alerts, [&](const auto& one) { return !Selects(one.labels); });
    std::erase_if(snapshot.ages,
                  [&](const RecordAge& age) { return !topics_.contains(age.topic); });
  }
  out_ << SegmentRecord(snapshot, previous_);
  previous_ = std::move(snapshot);
}

void Excerpt::Finish() {
  out_.flush();
  if (file_.is_open()) file_.close();
  if (!out_) throw JournalError("cannot write " + path_);
}

}  // namespace lagwatch
