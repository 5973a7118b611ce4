# shellcheck shell=bash
# Wraps a released binary in a Python wheel, from which pip puts it on the environment's PATH.

project_version() {
  sed -n 's/^project(minictk VERSION \([0-9.]*\).*/\1/p' "$ROOT/CMakeLists.txt"
}

wheel_metadata() {
  cat <<EOF
Metadata-Version: 2.1
Name: minictk
Version: $(project_version)
Summary: Install a verified CUDA Toolkit, or part of one, from NVIDIA's redistrib archives
License: Apache-2.0
Description-Content-Type: text/markdown

EOF
  cat "$ROOT/README.md"
}

# wheel_record FILE: its line in RECORD, whose hashes are in base64 for URLs, without padding.
wheel_record() {
  local hash
  hash=$(sha256_of "$1" | tr a-f A-F | basenc --base16 --decode | basenc --base64url | tr -d =)
  echo "$1,sha256=$hash,$(stat -c %s "$1")"
}

# write_wheel TARGET: needs the binary and the licences in dist/.
write_wheel() (
  local target=$1 name platforms info file files
  name=minictk-$(project_version)
  info=$name.dist-info
  read -ra platforms < <(wheel_platforms "$target")
  rm -rf "$STATIC_DIR/$target/wheel"
  mkdir -p "$STATIC_DIR/$target/wheel/$info/licenses"
  cd "$STATIC_DIR/$target/wheel" || exit

  cp "$DIST_DIR"/{LICENSE,THIRD-PARTY-LICENSES.txt} "$info/licenses"
  wheel_metadata >"$info/METADATA"
  printf '%s\n' 'Wheel-Version: 1.0' 'Generator: minictk' 'Root-Is-Purelib: false' \
    "${platforms[@]/#/Tag: py3-none-}" >"$info/WHEEL"
  install -D -m 755 "$DIST_DIR/$(released_name "$target")" "$name.data/scripts/minictk$(executable_suffix "$target")"
  mapfile -t files < <(find "$name".* -type f | sort)
  for file in "${files[@]}"; do wheel_record "$file"; done >"$info/RECORD"
  echo "$info/RECORD,," >>"$info/RECORD"

  # The same modes and times give the same bytes. A zip has no time before 1980.
  find "$info" -type f -exec chmod 644 {} +
  find . -type f -exec touch -d 1980-01-01 {} +
  zip -qX wheel.zip "${files[@]}" "$info/RECORD"
  install -m 644 wheel.zip "$DIST_DIR/$name-py3-none-$(IFS=. && echo "${platforms[*]}").whl"
)
