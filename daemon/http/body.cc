#include "daemon/http/body.h"

#include <utility>

namespace lagwatch::http {
namespace {

constexpr std::size_t kWorthCompressing = 2048;
// Inflating a smaller one would take more memory than it does.
constexpr std::size_t kWorthStoringCompressed = std::size_t{128} << 10U;
// The end of each piece shows that the client still reads.
constexpr std::size_t kPieceBytes = std::size_t{128} << 10U;

}  // namespace

void Compress(Response& response, bool client_takes_gzip) {
  const std::size_t least = client_takes_gzip ? kWorthCompressing : kWorthStoringCompressed;
  if (response.gzip || response.body.size() <= least) return;
  const std::string text = std::exchange(response.body, {});
  GzipWriter writer;
  writer.Write(text);
  response.gzip = std::make_shared<const std::string>(writer.Finish());
}

BodyPieces::BodyPieces(const Response& response, bool client_takes_gzip)
    : stored_(response.gzip ? *response.gzip : response.body),
      gzipped_(response.gzip && client_takes_gzip),
      rest_(stored_) {
  if (response.gzip && !client_takes_gzip) inflater_.emplace(stored_);
}

std::size_t BodyPieces::size() const { return inflater_ ? inflater_->size() : stored_.size(); }

std::string_view BodyPieces::Next() {
  if (inflater_) return inflater_->Next();
  const std::string_view piece = rest_.substr(0, kPieceBytes);
  rest_.remove_prefix(piece.size());
  return piece;
}

}  // namespace lagwatch::http
