// The status page and the runbook: static files, built into the binary.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lagwatch {

struct PageFile {
  std::string_view content_type;
  std::string_view body;  // Lives as long as the program.
  // To send with it: the Content-Security-Policy and its kin.
  std::vector<std::pair<std::string, std::string>> headers;
};

// The file at a path, less any prefix. The files link to each other and to the API by relative
// paths, so /prefix must redirect to /prefix/.
std::optional<PageFile> FindPageFile(std::string_view path);

// By file name. The build writes this function.
const std::map<std::string_view, std::string_view>& SiteFiles();

}  // namespace lagwatch
