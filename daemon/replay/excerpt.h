// Writes some groups and a stretch of time from a recording into one file, which replays by itself.
#pragma once

#include <fstream>
#include <set>
#include <string>

#include "collectors/options.h"
#include "journal/packing.h"

namespace lagwatch {

class Excerpt {
 public:
  // `checkpoint` is the state just before the first snapshot. The path "-" stands for `standard`.
  // Each throws JournalError.
  Excerpt(const std::string& path, std::ostream& standard, NameFilter groups,
          Checkpoint checkpoint);
  void Add(Snapshot snapshot);
  void Finish();

 private:
  bool Selects(const Labels& labels) const;

  std::string path_;
  NameFilter groups_;
  std::set<Name> topics_ = {Name(kOffsetsTopic)};  // That the chosen groups have read.
  std::ofstream file_;
  std::ostream& out_;
  Snapshot previous_;
};

}  // namespace lagwatch
