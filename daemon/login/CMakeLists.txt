lagwatch_library(login lagwatch_http AWS::aws-c-auth CURL::libcurl ext::krb5 re2::re2)
