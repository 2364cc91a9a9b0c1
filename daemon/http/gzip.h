// gzip in memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct zng_stream_s;

namespace lagwatch::http {

// Compresses text as it comes, so that the whole of it is never held.
class GzipWriter {
 public:
  GzipWriter();

  void Write(std::string_view text);
  std::string Finish();

 private:
  void Deflate(std::string_view text, int flush);

  std::unique_ptr<zng_stream_s, void (*)(zng_stream_s*)> stream_;
  std::string out_;
};

// Of what a GzipWriter wrote.
std::string Gunzip(std::string_view gzip);

}  // namespace lagwatch::http
