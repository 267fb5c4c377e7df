#!/bin/sh
# Writes an OCI image archive that holds one binary. The same binary always gives the same bytes.
# Usage: image.sh BINARY OCI_PLATFORM ARCHIVE, where the platform is such as amd64 or arm/v7.
set -eu
binary=$1 platform=$2 archive=$3
name=localhost/coldread:latest
media=application/vnd.oci.image

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/layer" "$work/image/blobs/sha256"

pack() {
    directory=$1
    shift
    tar -C "$directory" -cf - --format=ustar --sort=name --mtime=@0 --owner=0 --group=0 \
        --numeric-owner --mode=u=rwX,go=rX,a-s "$@"
}

# Stores stdin as a blob, and prints its digest.
store() {
    cat >"$work/blob"
    digest=$(sha256sum <"$work/blob")
    mv "$work/blob" "$work/image/blobs/sha256/${digest%% *}"
    echo "${digest%% *}"
}

describe() {
    printf '"mediaType":"%s","digest":"sha256:%s","size":%d' \
        "$media.$1" "$2" "$(wc -c <"$work/image/blobs/sha256/$2")"
}

machine="\"os\":\"linux\",\"architecture\":\"${platform%/*}\""
[ "$platform" = "${platform#*/}" ] || machine="$machine,\"variant\":\"${platform#*/}\""

install -m 755 "$binary" "$work/layer/coldread"
pack "$work/layer" coldread >"$work/layer.tar"
layer=$(store <"$work/layer.tar")

config=$(store <<END
{$machine,"created":"1970-01-01T00:00:00Z",
"config":{"User":"65534:65534","Entrypoint":["/coldread"],"Cmd":["--root","/host"]},
"rootfs":{"type":"layers","diff_ids":["sha256:$layer"]},
"history":[{"created":"1970-01-01T00:00:00Z","created_by":"make image"}]}
END
)
manifest=$(store <<END
{"schemaVersion":2,"mediaType":"$media.manifest.v1+json",
"config":{$(describe config.v1+json "$config")},
"layers":[{$(describe layer.v1.tar "$layer")}]}
END
)
cat >"$work/image/index.json" <<END
{"schemaVersion":2,"mediaType":"$media.index.v1+json",
"manifests":[{$(describe manifest.v1+json "$manifest"),"platform":{$machine},
"annotations":{"io.containerd.image.name":"$name","org.opencontainers.image.ref.name":"$name"}}]}
END
echo '{"imageLayoutVersion":"1.0.0"}' >"$work/image/oci-layout"
# Docker's classic image store reads this instead of the index.
cat >"$work/image/manifest.json" <<END
[{"Config":"blobs/sha256/$config","RepoTags":["$name"],"Layers":["blobs/sha256/$layer"]}]
END

pack "$work/image" blobs index.json manifest.json oci-layout >"$archive"
