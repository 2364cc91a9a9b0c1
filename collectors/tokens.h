// Hands OAUTHBEARER tokens to librdkafka.
#pragma once

#include "collectors/client.h"

namespace lagwatch {

// With the extensions that `properties` name. Throws std::runtime_error, whose text holds no
// secret.
void GiveToken(rd_kafka_t* handle, const Token& token, const Properties& properties);

}  // namespace lagwatch
