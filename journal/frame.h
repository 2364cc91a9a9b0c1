// The bytes that every stored file is made of: a header with its kind and version, and records that
// are compressed and have a checksum. docs/journal.md describes them.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

namespace lagwatch {

// `magic` has eight bytes.
std::string Header(std::string_view magic, std::uint32_t version);
std::string Frame(std::string_view plain);

// Each throws JournalError, which says what the damage is. The first returns the version. `kind` is
// what the file should be, for the message.
std::uint32_t ReadHeader(std::istream& in, std::string_view magic, std::string_view kind);
std::string ReadFrame(std::istream& in);

}  // namespace lagwatch
