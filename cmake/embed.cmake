# Writes FILES into the C++ source OUTPUT, as the body of SiteFiles().
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"daemon/page/page.h\"
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
const std::map<std::string_view, std::string_view>& lagwatch::SiteFiles() {
static const std::map<std::string_view, std::string_view> kFiles = {\n${entries}};
return kFiles;
}\n")
