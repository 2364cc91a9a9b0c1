#include "model/name.h"

namespace lagwatch {

Name NameTable::Intern(std::string_view bytes) {
  if (auto found = names_.find(bytes); found != names_.end()) return found->second;
  Name name(bytes);
  names_.emplace(name.view(), name);
  return name;
}

void NameTable::Sweep() {
  std::erase_if(names_, [](const auto& entry) { return entry.second.bytes_.use_count() == 1; });
}

}  // namespace lagwatch
