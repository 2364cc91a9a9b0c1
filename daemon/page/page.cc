#include "daemon/page/page.h"

namespace lagwatch {

std::optional<PageFile> FindPageFile(std::string_view path) {
  static const std::map<std::string_view, std::string_view> kTypes = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  if (!path.starts_with('/')) return std::nullopt;
  const auto file = SiteFiles().find(path == "/" ? "index.html" : path.substr(1));
  if (file == SiteFiles().end()) return std::nullopt;
  const auto type = kTypes.find(file->first.substr(file->first.rfind('.')));
  return PageFile{.content_type = type != kTypes.end() ? type->second : "text/plain; charset=utf-8",
                  .body = file->second,
                  .headers = {{"Content-Security-Policy",
                               "default-src 'none'; script-src 'self' "
                               "'sha256-rTsZ/gkJlGgWD7dNtYyCSBQS0EmWrhJ7xrqesUY1YRs='; "
                               "style-src 'self'; img-src "
                               "'self'; connect-src 'self'; "
                               "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                               "require-trusted-types-for 'script'"},
                              {"Referrer-Policy", "no-referrer"},
                              {"Cache-Control", "no-cache"}}};
}

}  // namespace lagwatch
