// The files that settings name. A pipe, a FIFO or a terminal can be read only once, so what it gave
// is kept, and every later load gets the same. Not thread-safe.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "daemon/yaml/value.h"

namespace lagwatch {

class ConfigFiles {
 public:
  // A bundle of authorities or a revocation list can be larger than any config.
  static constexpr std::size_t kMostBundleBytes = std::size_t{4} << 20U;

  // `locate` gives the file to open for a path in a setting. By default, that path.
  explicit ConfigFiles(std::function<std::string(const std::string&)> locate = std::identity())
      : locate_(std::move(locate)) {}

  // The text of a file of settings. Throws ConfigError.
  std::string Read(const std::string& named);

  // For a certificate or a secret, which a library opens by name, and more than once. A regular
  // file keeps its path, and what a pipe gave gets one in memory. Throws ConfigError, which names
  // `setting`, for a file that is too large.
  std::string Reopenable(const std::string& named, const Value& setting,
                         std::size_t most_bytes = kMostBundleBytes);

  // By default, a pipe is waited for until its writer closes it. The next read goes on from where
  // one gave up.
  void WaitWhile(std::function<bool(Duration waited)> patient) { patient_ = std::move(patient); }
  static bool Briefly(Duration waited) { return waited < std::chrono::seconds(1); }

  // What was last read is in use. From now on, a file that had settings in it and has no bytes is
  // refused: it is most likely being written, and an empty web config lets anyone in.
  void MarkInUse() { in_use_ = filled_; }

  // Changes when the content does. It never waits, and takes nothing from a pipe.
  static std::size_t Digest(const std::string& path);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  struct Stream {
    File source{nullptr, std::fclose};
    File copy{nullptr, std::fclose};
    std::string bytes;
    bool ended = false;
  };

  Stream& Drain(const std::string& path, const Value& blamed);

  std::function<std::string(const std::string&)> locate_;
  std::map<std::string, Stream> streams_;
  std::function<bool(Duration)> patient_;
  std::set<std::string> filled_;
  std::set<std::string> in_use_;
};

}  // namespace lagwatch
