// The alerts that Alertmanagers should know of. Each sender reads it at its own pace, so nothing
// queues up behind one that is down. Thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/steady_condition.h"
#include "model/report.h"

namespace lagwatch::alertmanager {

struct BoardOptions {
  bool send_info = false;
  std::string external_url;  // Where people reach lagwatch's page. If empty, alerts have no link.
  std::string runbook_url;   // The alert's name is added to it.
  Duration interval = std::chrono::seconds(10);
  Duration window = std::chrono::minutes(5);  // Resends and `endsAt` scale with it.
};

class Board {
 public:
  void Configure(BoardOptions options);
  void Post(const Report& report, Duration wall_offset);

  struct News {
    std::vector<std::string> alerts;  // As JSON objects.
    std::uint64_t version = 0;
  };
  // What fired or resolved after `version` and, for a `resend`, all that is firing.
  News Since(std::uint64_t version, bool resend) const;

  // Returns when there is news after `version`, or after `most`.
  void Await(std::uint64_t version, Duration most, const std::stop_token& stop) const;

  Duration resend_period() const;

 private:
  struct Entry {
    Alert alert;
    std::uint64_t version = 0;  // Zero while a resolve is held back.
  };
  std::string Render(const Alert& alert, Time wall_now) const;

  mutable std::mutex mutex_;
  mutable SteadyCondition changed_;
  BoardOptions options_;
  Duration wall_offset_{};
  std::map<Labels, Entry> entries_;
  std::uint64_t version_ = 0;
};

}  // namespace lagwatch::alertmanager
