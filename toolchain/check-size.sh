#!/bin/sh
# Prints the size of each file, and fails if any is over the limit. Usage: check-size.sh KIB FILE...
set -eu
limit=$1
shift
failed=0
for file; do
    size=$((($(wc -c <"$file") + 1023) / 1024))
    if [ "$size" -le "$limit" ]; then
        echo "$file: $size KiB"
    else
        echo "$file: $size KiB, over the limit of $limit KiB" >&2
        failed=1
    fi
done
exit "$failed"
