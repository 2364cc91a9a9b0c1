// Who should own each partition: by range in an eager group, sticky in the others.
#include "tests/unit/sim/group.h"

namespace lagwatch {
namespace {

using Cursors = std::vector<SimGroup::Cursor*>;
using Members = std::vector<SimGroup::Process*>;

void AssignRanges(const Cursors& cursors, const Members& members) {
  std::size_t next = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::size_t extra = i < cursors.size() % members.size() ? 1 : 0;
    for (std::size_t n = (cursors.size() / members.size()) + extra; n > 0; --n) {
      cursors[next++]->target = members[i];
    }
  }
}

// Owners keep what an even share allows, and the rest goes to whoever has least.
void AssignSticky(const Cursors& cursors, const Members& members) {
  const std::size_t share = cursors.size() / members.size();
  std::size_t extras = cursors.size() % members.size();
  std::vector<std::size_t> counts(members.size());
  for (SimGroup::Cursor* cursor : cursors) {
    const auto owner = std::ranges::find(members, cursor->owner);
    if (owner == members.end()) continue;
    std::size_t& count = counts[static_cast<std::size_t>(owner - members.begin())];
    if (count > share || (count == share && extras == 0)) continue;
    if (count++ == share) --extras;
    cursor->target = *owner;
  }
  for (SimGroup::Cursor* cursor : cursors) {
    if (cursor->target != nullptr) continue;
    const auto least = std::ranges::min_element(counts);
    ++*least;
    cursor->target = members[static_cast<std::size_t>(least - counts.begin())];
  }
}

}  // namespace

void SimGroup::ChooseTargets() {
  for (Cursor& cursor : cursors) cursor.target = nullptr;
  if (self_assigned()) {
    for (Cursor& cursor : cursors) {
      Process* process = spec.members > 0 ? Running(cursor.partition % spec.members) : nullptr;
      if (process != nullptr && process->listed && !cursor.unassigned) cursor.target = process;
    }
    return;
  }
  for (std::size_t topic = 0; topic < topics.size(); ++topic) {
    Members members;
    for (Process& process : processes) {
      const TopicSet wanted = spec.assigns_leaders_topics ? PodOf(0).topics : process.topics;
      if (process.listed && (wanted >> topic & 1U) != 0) members.push_back(&process);
    }
    if (members.empty()) continue;
    std::ranges::sort(members, {}, [](const Process* process) -> const std::string& {
      return process->member.id;
    });
    Cursors free;
    for (Cursor& cursor : cursors) {
      if (cursor.topic == topic && !cursor.unassigned) free.push_back(&cursor);
    }
    classic() && !spec.cooperative ? AssignRanges(free, members) : AssignSticky(free, members);
  }
}

}  // namespace lagwatch
