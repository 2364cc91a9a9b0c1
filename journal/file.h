// An open file or folder. A call that fails throws FileError.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "journal/journal.h"

namespace lagwatch {

class FileError : public JournalError {
 public:
  FileError(const std::filesystem::path& path, int number);

  bool is_full() const { return number_ == ENOSPC || number_ == EDQUOT; }

 private:
  int number_;
};

class File {
 public:
  File(std::filesystem::path path, int flags);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // False if another process holds the lock.
  bool TryLock() const;
  void Write(std::string_view bytes) const;
  void Sync() const;
  // False if it could not.
  bool Truncate(std::uint64_t size) const;

  // Whether its path still leads to it.
  bool IsInPlace() const;
  std::uint64_t Size() const;
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int fd_;
};

}  // namespace lagwatch
