// Certificates and keys in the forms that Java takes, and OpenSSL does not by itself.
#pragma once

#include <string>
#include <string_view>

namespace lagwatch {

// Gives PEM its line breaks back. Java ignores them, so a properties file usually loses them.
std::string RewrapPem(std::string_view text);

// The subjects of the certificates in it, for people to read.
std::string DescribePem(const std::string& pem);

enum class StoreFormat : unsigned char { kPem, kJks, kOther };
StoreFormat FormatOfStore(const std::string& path);

struct StoreContents {
  std::string certificates;  // As PEM.
  bool has_key = false;
};

// Throws std::runtime_error, whose text says whether the file or the password is at fault.
StoreContents OpenPkcs12(const std::string& path, const std::string& password);

}  // namespace lagwatch
