#!/usr/bin/env bash
# The Windows build under Wine: the unit and CLI tests, and the same toolkit as Linux installs for Windows.

# Wine needs one fixed address. If addresses are random, Linux puts the heap there about once in 7,000 starts, and Wine
# then exits with no message. This suite starts Wine thousands of times, so it runs without random addresses.
[[ ${HAS_FIXED_ADDRESSES:-} ]] || HAS_FIXED_ADDRESSES=1 exec setarch --addr-no-randomize "${BASH_SOURCE[0]}" "$@"
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages wine wine64 openssl
toolchain=${MINICTK_STATIC_DIR:-$root/build/static}/windows-x86_64/toolchain.cmake
[[ -f $toolchain ]] || command -v micromamba > /dev/null || skip "the cross compiler comes through micromamba"
"$root/scripts/release" --libraries-only windows-x86_64
build=$root/build/windows
[[ -f $build/build.ninja ]] || cmake -S "$root" -B "$build" -G Ninja --toolchain "$toolchain" --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DMINICTK_TESTS=ON -DMINICTK_WERROR=ON \
  -DCMAKE_CROSSCOMPILING_EMULATOR=wine
cmake --build "$build"

export WINEPREFIX=$kept/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' LC_ALL=C.UTF-8
mkdir -p "$WINEPREFIX"
# One server for all the tests. Wine's own helpers start with it, so that they hold no test's pipes open.
wineserver --persistent
trap 'wineserver --kill; clean_up' EXIT
wineboot > /dev/null 2>&1

say "a Windows toolkit is the same from Linux and from Windows"
mkdir -p cudart/{bin/x64,lib/x64,'include/naïve name'} studio/visual_studio_integration/MSBuildExtensions
echo dll > cudart/bin/x64/cudart64_13.dll
echo lib > cudart/lib/x64/cudart.lib
echo header > 'cudart/include/naïve name/cuda.h'
echo props > 'studio/visual_studio_integration/MSBuildExtensions/CUDA 13.0.props'
echo licence | tee cudart/LICENSE > studio/LICENSE
chmod a-w cudart/LICENSE
publish source 13.0.2 cuda_cudart cudart windows-x86_64
publish source 13.0.2 visual_studio_integration studio windows-x86_64
serve "$work/source"
request=(install 13.0.2 -c all --base-url "$url" --no-cache --quiet)
minictk "${request[@]}" --host-platform win-64 -p from-linux
wine "$build/minictk.exe" "${request[@]}" -p from-windows
diff -r --no-dereference from-linux from-windows
[[ -f 'from-windows/extras/visual_studio_integration/MSBuildExtensions/CUDA 13.0.props' ]]

say "TLS is the system's, and refuses a certificate that it does not know"
openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 \
  -keyout server.key -out server.pem 2> /dev/null
serve "$work/source" "ssl_certificate $work/server.pem; ssl_certificate_key $work/server.key;" ssl
secure=(env -u SSL_CERT_FILE -u SSL_CERT_DIR -u CURL_CA_BUNDLE wine "$build/minictk.exe" install 13.0.2 -c all
  --base-url "https://127.0.0.1:$port" --no-cache --retries 0 -p secure)
expect 4 'certificate not trusted: schannel' "${secure[@]}"
expect 4 'certificate not trusted: schannel' "${secure[@]}" --ca-bundle server.pem --base-url "https://localhost:$port"
expect 0 Installed "${secure[@]}" --ca-bundle server.pem

say "Ctrl-C, which Wine makes of SIGINT, stops a download and cleans up"
serve "$work/source" 'location ~ zip$ { limit_rate 10; }'
wine "$build/minictk.exe" install 13.0.2 -c all --base-url "$url" --no-cache --verbose -p stopped 2> stopped.log &
for _ in {1..300}; do grep -q 'GET .*zip' stopped.log || sleep 0.1; done
kill -INT $!
code=0
wait $! || code=$?
((code == 130)) || fail "the interrupted run gave exit $code"
[[ ! -e stopped && ! -e .stopped.minictk ]] || fail "the interrupted run left files"

unset MINICTK_CACHE_DIR
# This script's arguments go to ctest, as in `tests/system/wine.sh -R cache`.
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error --label-exclude slow "$@"
