#!/usr/bin/env bash
# libcurl: HTTP/1.1 and HTTPS with proxies, .netrc and basic authentication.
set -euo pipefail

if [[ $RECIPE_TARGET == windows-* ]]; then
  system=(-DCURL_USE_SCHANNEL=ON -DENABLE_UNICODE=ON)
else
  # minictk looks for the host's certificates when it runs; the build machine's path would be wrong elsewhere.
  system=(-DCURL_USE_OPENSSL=ON -DCURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON -DCURL_CA_{BUNDLE,PATH}"=none")
fi

"${0%/*}/cmake-install.sh" . "${system[@]}" -DHTTP_ONLY=ON -DENABLE_{IPV6,THREADED_RESOLVER}=ON \
  -DCURL_DISABLE_{ALTSVC,AWS,BINDLOCAL,COOKIES,DOH,HSTS,HTTPSIG,MIME,WEBSOCKETS}=ON \
  -DCURL_DISABLE_{DIGEST,KERBEROS,NEGOTIATE}_AUTH=ON -DENABLE_UNIX_SOCKETS=OFF \
  -DCURL_{BROTLI,ZLIB,ZSTD}=OFF -DCURL_USE_{LIBPSL,LIBSSH2,PKGCONFIG}=OFF -DUSE_{LIBIDN2,NGHTTP2}=OFF \
  -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DENABLE_CURL_MANUAL=OFF -DPICKY_COMPILER=OFF
