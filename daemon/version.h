// What this binary was built from.
#pragma once

#include <string>

namespace lagwatch {

struct BuildInfo {
  std::string version;
  std::string revision;
};

BuildInfo ThisBuild();

}  // namespace lagwatch
