// A response's body as it goes to one client: compressed or not, and in pieces.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/http/gzip.h"
#include "daemon/http/message.h"

namespace lagwatch::http {

// Compresses the body if the client takes gzip and that is worth it. A large one is compressed in
// any case, so that a slow client keeps little memory alive.
void Compress(Response& response, bool client_takes_gzip);

// It points into the response, and needs about 100 KiB of its own at most.
class BodyPieces {
 public:
  BodyPieces(const Response& response, bool client_takes_gzip);

  const std::string& stored() const { return stored_; }
  bool gzipped() const { return gzipped_; }
  std::size_t size() const;

  // Valid until the next call. Empty at the end.
  std::string_view Next();

 private:
  const std::string& stored_;
  const bool gzipped_;
  std::string_view rest_;
  std::optional<GzipReader> inflater_;
};

}  // namespace lagwatch::http
