// What all of the process's TLS has in common, whichever library speaks it.
#pragma once

#include <optional>
#include <string>

namespace lagwatch::http {

// Makes OpenSSL accept what Java and Go do: any certificate in a trust store vouches for those
// below it, root or not. Call it before the first handshake.
void TrustIntermediates();

// The file of the system's authorities. Libraries that are not told look where they were built.
std::string SystemAuthorities();

// OpenSSL's name for a cipher suite that is named as in the standard, as Java and Go name them.
// Empty for a suite of TLS 1.3, which is not chosen this way. Nothing if there is no such suite.
std::optional<std::string> CipherNamed(const std::string& standard_name);

}  // namespace lagwatch::http
