#!/usr/bin/env bash
# OpenSSL, for SHA-256 and as curl's TLS client.
set -euo pipefail

options=(
  # The host's configuration and modules belong to another OpenSSL.
  no-{autoload-config,dso,engine,module,shared}
  no-{apps,docs,tests}
  # Protocols and formats that an HTTPS client does not use.
  no-{async,cmp,cms,comp,ct,dtls,nextprotoneg,psk,quic,srp,srtp,ssl-trace,ts,ui-console}
  # Algorithms that no public or company certificate and no usual cipher suite needs.
  no-{argon2,aria,bf,blake2,camellia,cast,cmac,des,dsa,ec2m,idea,legacy,md4,mdc2,ocb,rc2,rc4,rmd160}
  no-{scrypt,seed,siphash,siv,slh-dsa,sm2,sm3,sm4,whirlpool}
)

# OpenSSL keeps its folders and its compiler's command line in the library, so none may name the build folder.
perl Configure "$RECIPE_TARGET" --prefix=/ --libdir=lib --openssldir=/nonexistent "${options[@]}" \
  CC=zig-cc AR=zig-ar RANLIB=zig-ranlib
make -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" build_libs
make DESTDIR="$RECIPE_PREFIX" install_dev
