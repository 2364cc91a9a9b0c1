lagwatch_library(http lagwatch_log lagwatch_yaml ext::boost ext::zlib ext::crypt OpenSSL::SSL
                 Threads::Threads)
