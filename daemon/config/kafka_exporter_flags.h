// Translates kafka_exporter's flags into lagwatch's settings, so that it can take that one's place
// with no change but the image's name.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.h"

namespace lagwatch {

// Takes those flags out of `arguments`, and adds their meaning to `sources`. Throws ConfigError.
void TranslateKafkaExporterFlags(std::vector<std::string>& arguments, ConfigSources& sources);

// `flag` has its two dashes.
bool IsKafkaExporterFlagWithValue(std::string_view flag);

// Their section of --help.
std::string KafkaExporterHelp();

}  // namespace lagwatch
