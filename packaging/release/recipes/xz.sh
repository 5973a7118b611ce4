#!/usr/bin/env bash
# liblzma alone. Its defaults have the assembly decoder and the CRC instructions; the tests need the encoder.
set -euo pipefail

"${0%/*}/cmake-install.sh" . -DXZ_NLS=OFF -DXZ_DOC=OFF \
  -DXZ_TOOL_{XZ,XZDEC,LZMADEC,LZMAINFO,SCRIPTS}=OFF \
  -DXZ_MICROLZMA_{ENCODER,DECODER}=OFF -DXZ_LZIP_DECODER=OFF
