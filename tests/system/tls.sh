#!/usr/bin/env bash
# TLS, proxies and credentials, against nginx and tinyproxy on loopback.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages openssl tinyproxy-bin
unset SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
export HOME=$work/home
mkdir -p home tree/include authorities
echo header > tree/include/cuda.h
publish source 13.0.2 cuda_cudart tree

key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1)
openssl req -x509 "${key[@]}" -subj /CN=test-ca -keyout ca.key -out ca.pem 2> /dev/null
openssl req -x509 "${key[@]}" -subj /CN=test-server -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE 2> /dev/null
cp ca.pem authorities/ && openssl rehash authorities
echo 'alice:{PLAIN}s3cret/word' > users
tls="ssl_certificate $work/server.pem; ssl_certificate_key $work/server.key;"

serve "$work/source"
plain=$url
serve "$work/source" "$tls if (\$http_authorization) { return 400; }" ssl
other=https://127.0.0.1:$port
serve "$work/source" "$tls
  location /private/ { auth_basic test; auth_basic_user_file $work/users; alias $work/source/; }
  location /within/ { rewrite ^/within/(.*) /private/\$1 redirect; }
  location /away/ { rewrite ^/away/(.*) $other/\$1 redirect; }
  location /down/ { rewrite ^/down/(.*) $plain/\$1 redirect; }" ssl
host=127.0.0.1:$port
login=alice:s3cret%2Fword@$host

# fetches CODE PATTERN SOURCE FLAGS...: a whole install from nothing, which must leak no credential.
fetches() {
  rm -rf cuda_toolkit cache
  expect "$1" "$2" minictk install 13.0.2 -c cudart --verbose --retries 0 --base-url "${@:3}"
  if grep -rsq s3cret output cuda_toolkit cache; then fail "a credential leaked with ${*:3}"; fi
  if (($1 == 0)); then cmp tree/include/cuda.h cuda_toolkit/include/cuda.h; else [[ ! -e cuda_toolkit ]]; fi
}

say "a private CA"
fetches 4 '^hint: .*--ca-bundle' "https://$host"
fetches 0 Installed "https://$host" --ca-bundle ca.pem
SSL_CERT_FILE=ca.pem fetches 0 Installed "https://$host"
CURL_CA_BUNDLE=ca.pem fetches 0 Installed "https://$host"
SSL_CERT_DIR=authorities fetches 0 Installed "https://$host"
export SSL_CERT_FILE=$work/ca.pem
fetches 4 'certificate not trusted' "https://localhost:$port"
expect 0 '^cuda_cudart$' minictk filter-components --host-platform linux-64 --cuda-version 13.0.2 \
  --components cuda_cudart --metadata-url "https://$host/redistrib_13.0.2.json"

say "credentials"
fetches 4 'HTTP 401' "https://$host/private"
fetches 4 'HTTP 401' "https://alice:s3cret@$host/private"
fetches 0 Installed "https://$login/private?token=s3cret"
echo 'machine 127.0.0.1 login alice password s3cret/word' > home/.netrc
fetches 4 'HTTP 401' "https://$host/private"
fetches 0 Installed "https://$host/private" --netrc

say "redirects"
fetches 0 Installed "https://$login/within"
fetches 0 Installed "https://$login/away"
fetches 4 'from HTTPS down to HTTP' "https://$login/down"

say "a CONNECT proxy"
proxy=$(free_port)
printf 'Port %s\nListen 127.0.0.1\nBasicAuth bob s3cret\nLogLevel Connect\n' "$proxy" > proxy.conf
tinyproxy -d -c proxy.conf > proxy.log 2>&1 &
servers+=($!)
wait_for_port "$proxy"
https_proxy=http://bob:s3cret@127.0.0.1:$proxy fetches 0 Installed "https://$host"
grep -q "CONNECT $host" proxy.log || fail "the proxy was not used"
https_proxy=http://bob:s3cretly@127.0.0.1:$proxy fetches 4 'from the proxy' "https://$host"
https_proxy=bob:s3cret@127.0.0.1:port fetches 4 'proxy' "https://$host"
