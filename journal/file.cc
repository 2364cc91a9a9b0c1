#include "journal/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "model/phrase.h"

namespace lagwatch {

FileError::FileError(const std::filesystem::path& path, int number)
    : JournalError(
          Say("cannot use {}: {}", path.string(), std::generic_category().message(number))),
      number_(number) {}

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), fd_(open(path_.c_str(), flags | O_CLOEXEC, 0640)) {
  if (fd_ < 0) throw FileError(path_, errno);
}

File::~File() { close(fd_); }

bool File::TryLock() const {
  if (flock(fd_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw FileError(path_, errno);
  return false;
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(fd_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw FileError(path_, errno);
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void File::Sync() const {
  // EINVAL: the file system cannot sync this kind of file, as some cannot a folder.
  while (fdatasync(fd_) != 0 && errno != EINVAL) {
    if (errno != EINTR) throw FileError(path_, errno);
  }
}

bool File::Truncate(std::uint64_t size) const {
  return ftruncate(fd_, static_cast<off_t>(size)) == 0;
}

bool File::IsInPlace() const {
  struct stat own{};
  struct stat named{};
  return fstat(fd_, &own) == 0 && stat(path_.c_str(), &named) == 0 && own.st_dev == named.st_dev &&
         own.st_ino == named.st_ino;
}

std::uint64_t File::Size() const {
  struct stat own{};
  if (fstat(fd_, &own) != 0) throw FileError(path_, errno);
  return static_cast<std::uint64_t>(own.st_size);
}

}  // namespace lagwatch
