// The folder of incidents within a state folder: a file for each, named by its id. Any call may
// block for as long as the volume does.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace lagwatch {

// By id, the bytes of each file. A file that has changed has a new pointer.
using IncidentFiles = std::map<std::string, std::shared_ptr<const std::string>>;

class IncidentFolder {
 public:
  // `progress` is called after each file.
  IncidentFolder(const std::filesystem::path& state_folder, std::function<void()> progress);

  // The files that are there and sound. The rest are reported to `warn`, and left alone for good.
  IncidentFiles Load(const std::function<void(const std::string&)>& warn);

  // Writes up to `most` of the files that have changed, each whole or not at all, and deletes those
  // that an earlier call had and this one lacks. Returns whether the folder now matches. Throws
  // JournalError, and may be called again.
  bool Match(const IncidentFiles& wanted, std::size_t most);

 private:
  std::filesystem::path PathOf(const std::string& id) const;
  void Write(const std::string& id, const std::string& bytes) const;

  std::filesystem::path path_;
  std::function<void()> progress_;
  IncidentFiles loaded_;  // Those that no call of Match has had yet.
  IncidentFiles written_;
};

}  // namespace lagwatch
