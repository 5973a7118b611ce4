#!/usr/bin/env bash
# The wheel gives minictk to pip, to uvx and to a package's build, with no index.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

need_packages python3-venv python3-wheel python3-{setuptools,wheel}-whl
need_conda uv
need_dist "linux-$HOSTTYPE"
make_release
version=$(minictk --version)
export PIP_NO_INDEX=1 PIP_FIND_LINKS="$dist /usr/share/python-wheels" PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1

say "each wheel's files match its record"
for wheel in "$dist"/*.whl; do /usr/bin/python3 -m wheel unpack -d "unpacked/${wheel##*/}" "$wheel" > /dev/null; done

say "pip, in a fresh virtual environment"
/usr/bin/python3 -m venv venv
venv/bin/pip install -q minictk
cmp venv/bin/minictk "$dist/minictk-linux-$HOSTTYPE"
venv/bin/minictk install 13.99.0 -c cudart -p by-pip --base-url "$release" --quiet
check_toolkit by-pip
venv/bin/pip uninstall -qy minictk
[[ ! -e venv/bin/minictk ]] || fail "pip left the program behind"

say "pip picks a wheel for each platform that was built"
for target in linux-{x86_64,aarch64}:{manylinux2014,musllinux_1_1} windows-x86_64.exe:win_amd64 windows-arm64.exe:win_arm64; do
  binary=$dist/minictk-${target%:*} platform=${target#*:}
  [[ -f $binary ]] || continue
  [[ $target == windows-* ]] || platform+=_${binary##*-}
  venv/bin/pip install -q minictk --platform "$platform" --only-binary :all: --target "$platform"
  cmp "$platform"/bin/minictk* "$binary"
done

say "uvx"
UV_CACHE_DIR=$work/uv expect 0 "^$version$" \
  uvx --offline --no-index --find-links "$dist" --python /usr/bin/python3 minictk --version

say "build-system.requires"
mkdir package
cat > package/pyproject.toml << END
[build-system]
requires = ["minictk", "setuptools", "wheel"]
build-backend = "setuptools.build_meta"
END
cat > package/setup.py << END
import subprocess, setuptools
subprocess.run(["minictk", "install", "13.99.0", "-c", "cudart", "-p", "$work/by-build", "--base-url", "$release"], check=True)
setuptools.setup(name="package", version="1", py_modules=[])
END
venv/bin/pip wheel -q ./package -w built
check_toolkit by-build
