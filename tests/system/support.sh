# shellcheck shell=bash
# For the system tests to source. Each is a script that drives a real binary and real tools, and exits 0 if it
# passes and 77 if it had to be skipped. MINICTK names the binary; by default it is the release preset's.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# Stand-ins and tools that are slow to make stay here between runs.
kept=${MINICTK_TEST_CACHE:-$root/build/test-cache}
# shellcheck source=tests/system/nvidia.sh
source "$root/tests/system/nvidia.sh"
work=$(mktemp -d)
servers=()

clean_up() {
  ((${#servers[@]} == 0)) || kill "${servers[@]}" 2> /dev/null || true
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

if [[ -z ${MINICTK:-} ]]; then
  (cd "$root" && build_preset release)
  MINICTK=$root/build/release/minictk
fi
export MINICTK_CACHE_DIR=$work/cache
unset MINICTK_MIRROR MINICTK_BASE_URL MINICTK_OFFLINE MINICTK_JOBS MINICTK_PREFIX MINICTK_CUDA MINICTK_EDITS
cd "$work"

minictk() { "$MINICTK" "$@"; }
say() { echo "-- $*"; }
skip() {
  echo "SKIPPED: $*"
  echo "$*" > "${MINICTK_TEST_SKIP_FILE:-/dev/null}"
  exit 77
}
fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect CODE PATTERN COMMAND...: the command must exit with CODE and print a line that matches PATTERN.
# Its output stays in $work/output.
expect() {
  local wanted=$1 pattern=$2 code=0
  shift 2
  "$@" > "$work/output" 2>&1 || code=$?
  if ((code != wanted)) || ! grep -Eq -- "$pattern" "$work/output"; then
    cat "$work/output" >&2
    fail "$* gave exit $code; expected $wanted and /$pattern/"
  fi
}

# one_at_a_time NAME COMMAND...: runs a command that makes something in $kept, which other suites may want at the same time.
one_at_a_time() {
  mkdir -p "$kept"
  {
    flock 8
    "${@:2}"
  } 8> "$kept/$1.making"
}

# need_conda PACKAGE [FLAGS]: puts a conda-forge package's programs on PATH.
need_conda() {
  one_at_a_time "$1" make_conda_environment "$@"
  PATH=$kept/$1/bin:$PATH
}
make_conda_environment() {
  [[ ! -d $kept/$1/bin ]] || return 0
  command -v micromamba > /dev/null || skip "$1 needs micromamba"
  micromamba create -qy -p "$kept/$1" -c conda-forge "$@" > /dev/null
}

# Prints a loopback port on which nothing listens, below the range that the kernel hands out.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && (: < "/dev/tcp/127.0.0.1/$port") 2> /dev/null; do :; done
  echo "$port"
}

wait_for_port() {
  for _ in {1..200}; do
    if (: < "/dev/tcp/127.0.0.1/$1") 2> /dev/null; then return 0; fi
    sleep 0.1
  done
  fail "nothing listens on port $1"
}

# serve FOLDER [DIRECTIVES [LISTEN_FLAGS]]: serves a folder with nginx until the test ends. Sets `port` and `url`;
# requests are logged in $work/nginx-$port/access.log. NGINX_MODULE names a module that the directives need.
serve() {
  need_packages nginx-light
  port=$(free_port)
  # shellcheck disable=SC2034 # for the caller
  url=http://127.0.0.1:$port
  local home=$work/nginx-$port
  mkdir "$home"
  cat > "$home/nginx.conf" << END
${NGINX_MODULE:+load_module /usr/lib/nginx/modules/ngx_${NGINX_MODULE}_module.so;}
daemon off; master_process off; pid $home/pid;
events { worker_connections 2048; }
http {
  access_log $home/access.log; sendfile on;
  client_body_temp_path $home; proxy_temp_path $home; fastcgi_temp_path $home;
  uwsgi_temp_path $home; scgi_temp_path $home;
  server { listen 127.0.0.1:$port ${3:-}; root "$1"; ${2:-} }
}
END
  PATH=$PATH:/usr/sbin nginx -e "$home/error.log" -c "$home/nginx.conf" &
  servers+=($!)
  wait_for_port "$port"
}

# publish FOLDER VERSION COMPONENT TREE [KEY [VARIANT]]: packs a tree as NVIDIA would, and adds it to the manifest
# of that version in FOLDER. KEY is the manifest's name for the platform; for Windows the archive is a zip.
publish() {
  need_packages jq xz-utils zip
  local folder=$1 version=$2 component=$3 tree=$4 key=${5:-linux-x86_64} variant=${6:-}
  local top=$component-$key-$version${variant:+_$variant}-archive manifest=$1/redistrib_$2.json path
  mkdir -p "$folder/$component/$key" "$work/packing"
  cp -al "$tree" "$work/packing/$top"
  if [[ $key == windows-* ]]; then
    path=$component/$key/$top.zip
    (cd "$work/packing" && zip -qry archive.zip "$top")
    mv "$work/packing/archive.zip" "$folder/$path"
  else
    path=$component/$key/$top.tar.xz
    tar -C "$work/packing" -I 'xz -0 -T0' -cf "$folder/$path" "$top"
  fi
  rm -rf "$work/packing"
  [[ -f $manifest ]] || echo '{}' > "$manifest"
  jq --arg name "$component" --arg version "$version" --arg key "$key" --arg variant "$variant" --arg path "$path" \
    --arg sha256 "$(sha256_of "$folder/$path")" --arg size "$(stat -c %s "$folder/$path")" \
    '.[$name] += {$name, $version, license: "Test"}
     | setpath([$name, $key, $variant] - [""]; {relative_path: $path, $sha256, $size})' "$manifest" > "$manifest.new"
  mv "$manifest.new" "$manifest"
}

sha256_of() { sha256sum < "$1" | cut -c 1-64; }

# Makes ./.venv with a made-up PyTorch for CUDA 13.0, and a setup.py that compiles ./kernel.cu as an extension's would.
make_venv_with_torch() {
  /usr/bin/python3 -m venv --system-site-packages .venv
  local torch
  torch=$(echo .venv/lib/*/site-packages)/torch
  mkdir "$torch"
  touch "$torch/__init__.py"
  echo "cuda = '13.0'" > "$torch/version.py"
  printf '%s\n' 'import subprocess, setuptools' 'subprocess.run(["nvcc", "-c", "kernel.cu"], check=True)' \
    'setuptools.setup(name="extension", version="1", py_modules=[])' > setup.py
}
