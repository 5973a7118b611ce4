#!/usr/bin/env bash
# The static binaries need nothing from the host, yet find its certificates and resolve names as it says.
# shellcheck source=tests/system/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

# What needs the network comes first. The rest runs in a namespace with only loopback, where port 53 is free.
if [[ ${1:-} != --isolated ]]; then
  [[ $HOSTTYPE == x86_64 ]] || skip "this test runs on x86-64"
  ((EUID == 0)) || skip "chroot needs root"
  unshare --net true || skip "there are no network namespaces here"
  need_packages dnsmasq-base iproute2 jq nginx-light openssl qemu-user xz-utils zip
  need_dist linux-x86_64 linux-aarch64
  MINICTK=$MINICTK MINICTK_DIST=$dist unshare --net "$root/tests/system/static.sh" --isolated
  exit
fi
dist=$MINICTK_DIST
PATH=$PATH:/usr/sbin
ip link set lo up
make_release

new_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" \
    -keyout "$1.key" -out "$1.pem" "${@:2}" 2> /dev/null
}
new_certificate ca
new_certificate other-ca
new_certificate server -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE \
  -addext subjectAltName=DNS:in-hosts.test,DNS:in-dns.test,IP:127.0.0.1
serve "$release" "ssl_certificate $work/server.pem; ssl_certificate_key $work/server.key;" ssl

# Not on 127.0.0.1, which a resolver asks when it has read no resolv.conf.
dnsmasq --keep-in-foreground --conf-file=/dev/null --pid-file= --no-resolv --no-hosts --bind-interfaces \
  --listen-address=127.0.0.2 --local=/test/ --host-record=in-dns.test,127.0.0.1 --log-facility="$work/dns.log" &
servers+=($!)
for _ in {1..200}; do
  if grep -qs started dns.log; then break; fi
  sleep 0.1
done

# Makes a root with the binary and a folder that the user may write to: no /etc, /dev, /proc or /tmp.
user=54321
new_root() {
  rm -rf empty
  install -D -m 755 "$dist/minictk-linux-x86_64" empty/minictk
  install -d -o "$user" empty/out
}
put() { install -D -m 644 /dev/stdin "empty$1"; }
install_from() {
  env -i "$(command -v chroot)" --userspec="$user:$user" --groups="$user" empty \
    /minictk install 13.99.0 -c cudart -p /out/cuda --retries 0 --base-url "$1"
}
installs_from() {
  expect 0 cuda_cudart install_from "$1"
  check_toolkit empty/out/cuda
  [[ $(stat -c %u empty/out/cuda/include/platform.h) == "$user" ]] || fail "the toolkit is not the user's"
}

say "it installs in an empty root, as a user who has no account"
new_root
cp -r "$release" empty/release
chmod -R a+rX empty/release
installs_from /release

for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem; do
  say "it trusts what is in $bundle, and nothing else"
  new_root
  put /etc/hosts <<< '127.0.0.1 in-hosts.test'
  put "$bundle" < other-ca.pem
  expect 4 '[Cc]ertificate' install_from "https://in-hosts.test:$port"
  put "$bundle" < ca.pem
  installs_from "https://in-hosts.test:$port"
done

say "it asks the server in /etc/resolv.conf"
new_root
put /etc/ssl/cert.pem < ca.pem
put /etc/resolv.conf <<< 'nameserver 127.0.0.2'
expect 4 'resolve' install_from "https://in-hosts.test:$port"
installs_from "https://in-dns.test:$port"

say "the Arm binary installs the toolkit for Arm servers, from the server and then from its cache"
arm() { env -i "$(command -v qemu-aarch64)" "$dist/minictk-linux-aarch64" "$@"; }
request=(13.99.0 -c cudart --base-url "https://127.0.0.1:$port" --ca-bundle ca.pem --cache-dir arm-cache)
expect 0 cuda_cudart arm install "${request[@]}" -p fetched
check_toolkit fetched linux-sbsa
expect 0 cuda_cudart arm install "${request[@]}" -p cached --offline
diff -r fetched cached
# The other architecture's SHA-256 code must agree with the receipt.
"$dist/minictk-linux-x86_64" verify -p fetched
