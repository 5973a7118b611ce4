#!/usr/bin/env bash
# The weekly search for new releases, against nginx's index pages, a local remote and a mock of gh.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages git jq curl
mkdir -p checkout/pins mock tree/include
touch tree/include/a.h
cp -r "$root/scripts" checkout
cp "$root"/pins/* checkout/pins
# The site has no manifests of these releases, so they must not be due for drawing.
sed -Ei '/^cuda\t(12\.[89]\.2|13\.0\.3|13\.[1-9])/d' checkout/pins/manifests.tsv
git init -q --bare remote
git -C checkout init -q
git -C checkout add .
git -C checkout -c user.name=test -c user.email=test@localhost commit -qm Start
git -C checkout remote add origin "$work/remote"
start=$(git -C checkout rev-parse HEAD)

cat > mock/gh << END
#!/bin/sh
echo "\$*" >> "$work/gh.log"
[ "\$2" != list ] || grep -c '^pr create' "$work/gh.log" || true
END
chmod +x mock/gh
export PATH=$work/mock:$PATH MINICTK GITHUB_ACTOR=test GITHUB_ACTOR_ID=1

# Each product's folder lists its pinned releases. Those are never fetched, so empty files do.
while read -r product version _; do
  install -D -m 644 /dev/null "site/$product/redist/redistrib_$version.json"
done < <(tail -n +3 checkout/pins/manifests.tsv)
serve "$work/site" 'autoindex on;'
search() { checkout/scripts/new-pins "$url/{product}/redist" && checkout/scripts/update-tables "$url/{product}/redist"; }
next_week() { git -C checkout reset -q --hard "$start"; }
proposed() { git -C remote diff "$start" new-pins -- pins/manifests.tsv | grep '^+[a-z]' | cut -f 1-3; }

say "nothing is new"
touch site/cuda/redist/redistrib_{10.0.0,13.0.2.json.old,latest}.json
search
expect 0 'no new release' checkout/scripts/propose-pins
[[ ! -e gh.log ]] || fail "gh was called"

say "new releases of two products, one of them in an old series, make one pull request"
for release in cuda/99.0.0 cuda/12.9.99 cudnn/99.1.0; do publish "site/${release%/*}/redist" "${release#*/}" cuda_cudart tree; done
search
checkout/scripts/propose-pins
expect 0 $'^cuda_cudart\t12.9.99\t12.9.99$' git -C remote show new-pins:pins/versions.tsv
expect 0 $'^a.h\tcuda_cudart\t99.0\t99.0\t-$' git -C remote show new-pins:pins/files.tsv
[[ $(git -C remote diff "$start" new-pins | grep -c '^-[^-]') == 0 ]] || fail "the tables lost or changed other releases' rows"
for release in cuda/12.9.99 cuda/99.0.0 cudnn/99.1.0; do
  printf '+%s\t%s\t%s\n' "${release%/*}" "${release#*/}" "$(sha256_of "site/${release%/*}/redist/redistrib_${release#*/}.json")"
done | diff - <(proposed)
expect 0 '^- cudnn 99.1.0$' cat gh.log
expect 0 '^mini-ctk-99.0.0' minictk cache-key latest -c all --pins checkout/pins/manifests.tsv --mirror "$url/{product}/redist"

say "a manifest or an index that cannot be read fails the search, but the rest is proposed in the open request"
next_week
publish site/nccl/redist 99.2.0-cuda99.0 a tree
echo '<html>' > site/cuda/redist/redistrib_98.0.0.json
rm -r site/nvtiff
expect 1 'could not pin cuda 98.0.0' search
grep -q 'could not pin nvtiff' output || fail "the missing folder went unnoticed"
checkout/scripts/propose-pins
[[ $(proposed | wc -l) == 4 && $(grep -c '^pr create' gh.log) == 1 ]] || fail "expected four pins in one request"
expect 0 '^pr edit new-pins' cat gh.log
