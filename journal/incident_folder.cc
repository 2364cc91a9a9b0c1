#include "journal/incident_folder.h"

#include <fcntl.h>

#include <fstream>
#include <sstream>

#include "journal/file.h"
#include "journal/incident_file.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".lwi";
constexpr std::uintmax_t kLargestFile = std::uintmax_t{16} << 20U;

std::string ReadSound(const fs::directory_entry& entry) {
  if (entry.file_size() > kLargestFile) throw JournalError("it is larger than 16 MiB");
  std::ostringstream bytes;
  bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
  if (UnpackIncident(bytes.str()).id != entry.path().stem()) {
    throw JournalError("it holds another incident than its name says");
  }
  return bytes.str();
}

}  // namespace

IncidentFolder::IncidentFolder(const fs::path& state_folder, std::function<void()> progress)
    : path_(state_folder / "incidents"), progress_(std::move(progress)) {}

fs::path IncidentFolder::PathOf(const std::string& id) const {
  return path_ / (id + std::string(kExtension));
}

IncidentFiles IncidentFolder::Load(const std::function<void(const std::string&)>& warn) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, absent)) {
    if (entry.path().extension() != kExtension || !entry.is_regular_file(absent)) continue;
    try {
      loaded_[entry.path().stem()] = std::make_shared<const std::string>(ReadSound(entry));
    } catch (const std::runtime_error& error) {
      warn(Say("{} is left out: {}.", entry.path().string(), error.what()));
    }
    progress_();
  }
  return loaded_;
}

void IncidentFolder::Write(const std::string& id, const std::string& bytes) const {
  std::error_code error;
  fs::create_directory(path_, error);
  const File file(path_ / "next.tmp", O_WRONLY | O_CREAT | O_TRUNC);
  file.Write(bytes);
  file.Sync();
  fs::rename(file.path(), PathOf(id), error);
  if (error) throw FileError(PathOf(id), error.value());
}

bool IncidentFolder::Match(const IncidentFiles& wanted, std::size_t most) {
  for (const auto& [id, bytes] : wanted) written_.insert(loaded_.extract(id));
  for (auto file = written_.begin(); file != written_.end();) {
    if (wanted.contains(file->first)) {
      ++file;
      continue;
    }
    std::error_code error;
    fs::remove(PathOf(file->first), error);
    if (error) throw FileError(PathOf(file->first), error.value());
    file = written_.erase(file);
    progress_();
  }
  for (const auto& [id, bytes] : wanted) {
    const auto known = written_.find(id);
    if (known != written_.end() && known->second == bytes) continue;
    if (most-- == 0) return false;
    Write(id, *bytes);
    written_[id] = bytes;
    progress_();
  }
  return true;
}

}  // namespace lagwatch
