// Preloaded by tests, or linked into them, since they cannot mount a volume that fails. A state
// folder has the fault that is named in the file `fault` beside it:
//
//   hang      No write or sync returns until the fault is gone, and nor does taking the lock.
//   unsynced  Syncs fail.
//   full N    The folder's files may take N bytes in all.
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

namespace fs = std::filesystem;

struct Fault {
  std::string name;
  std::uintmax_t bytes = 0;
};

fs::path PathOf(int fd) {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored);
}

// It returns once the folder no longer hangs.
Fault FaultOf(const fs::path& folder) {
  for (;; usleep(10'000)) {
    Fault fault;
    std::ifstream(folder.parent_path() / "fault") >> fault.name >> fault.bytes;
    if (fault.name != "hang") return fault;
  }
}

Fault FaultOfSegment(const fs::path& file) {
  return file.extension() == ".lwj" ? FaultOf(file.parent_path()) : Fault{};
}

int Fail(int number) {
  errno = number;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" ssize_t write(int fd, const void* data, size_t size) {
  const fs::path file = PathOf(fd);
  if (const Fault fault = FaultOfSegment(file); fault.name == "full") {
    std::uintmax_t used = 0;
    for (const auto& entry : fs::directory_iterator(file.parent_path())) used += entry.file_size();
    if (used >= fault.bytes) return Fail(ENOSPC);
    size = std::min<std::uintmax_t>(size, fault.bytes - used);
  }
  return syscall(SYS_write, fd, data, size);
}

extern "C" int fdatasync(int fd) {
  if (FaultOfSegment(PathOf(fd)).name == "unsynced") return Fail(EIO);
  return static_cast<int>(syscall(SYS_fdatasync, fd));
}

extern "C" int flock(int fd, int operation) noexcept {
  FaultOf(PathOf(fd));
  return static_cast<int>(syscall(SYS_flock, fd, operation));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
