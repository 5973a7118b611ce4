#!/usr/bin/env bash
# libarchive, for tar and zip. minictk decodes xz and zstd itself, and writes the files itself.
set -euo pipefail

# With iconv, names in an archive are converted as in a distribution's build. Windows has its own functions.
iconv=ON
if [[ $RECIPE_TARGET == windows-* ]]; then iconv=OFF; fi

"${0%/*}/cmake-install.sh" . -DENABLE_ZLIB=ON -DENABLE_ICONV=$iconv -DPOSIX_REGEX_LIB=NONE \
  -DENABLE_{BZip2,LZ4,LZMA,LZO,ZSTD}=OFF \
  -DENABLE_{CNG,LIBB2,MBEDTLS,NETTLE,OPENSSL}=OFF \
  -DENABLE_{EXPAT,LIBXML2,WIN32_XMLLITE,PCREPOSIX,PCRE2POSIX,ACL,XATTR}=OFF \
  -DENABLE_{CAT,CPIO,TAR,UNZIP,TEST,WERROR}=OFF
