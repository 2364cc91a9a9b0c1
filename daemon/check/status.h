// The exit status of `check`, from what a look has seen. It does no I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/options.h"
#include "daemon/publication.h"

namespace lagwatch {

// As monitoring plugins number them.
enum class CheckStatus : std::uint8_t { kOk, kWarning, kCritical, kUnknown };

std::string_view ToString(CheckStatus status);

// What the status rests on, of one report: this process's own, or a running lagwatch's.
struct Sighting {
  struct Group {
    std::string name;
    Verdict verdict = Verdict::kUnknown;
    bool idle = false;    // It has members, and nothing waits for them.
    bool moved = false;   // A commit has, during the look.
    bool stands = false;  // Some partition is long overdue.
  };
  struct Alert {
    Severity severity = Severity::kInfo;
    Scope scope = Scope::kGroup;
    bool certain = false;  // It fires, and is confirmed.
  };

  std::vector<Group> groups;  // Those that the filters select.
  std::vector<Alert> alerts;  // Likewise, and the cluster's.
  std::vector<BlindSpot> blind_spots;
  bool stale = false;
  Duration watched{};
  Duration window{};
  LookBackState look_back = LookBackState::kOff;
  Shard shard;
};

// `look` is for how long it has lasted.
Sighting SightingOf(const Publication& seen, Duration look);
Sighting::Group SightingOf(const GroupReport& report, bool has_members, Duration look);

struct Conclusion {
  CheckStatus status = CheckStatus::kUnknown;
  std::vector<std::string> not_judged;
  bool awaits_proof = false;  // A named group may yet be seen to work.
};

// A group that is `named` passes only with proof that it works.
Conclusion Conclude(const Sighting& sighting, const std::vector<std::string>& named);

}  // namespace lagwatch
