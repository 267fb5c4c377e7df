#!/bin/sh
# Fails if an include points up the list of layers, or a pure layer includes a system-call header.
# Usage: check-layers.sh SOURCE_DIRECTORY
set -eu
cd "$1"
find . -name '*.[ch]' -exec awk '
BEGIN {
    count = split("lab cli mcp tools evidence output artifacts hints host formats confine base", names)
    for (i = 1; i <= count; i++) depth[names[i]] = i
    # The fronts own the process, the store and the exit write, and the door reads.
    may_call["lab"] = may_call["cli"] = may_call["mcp"] = may_call["evidence"] = 1
    may_call["output"] = may_call["host"] = may_call["confine"] = 1
}
function complain(message) { print FILENAME ":" FNR ": " message; failed = 1 }
FNR == 1 {
    split(FILENAME, parts, "/"); layer = parts[2]
    if (!(layer in depth)) complain("is in no known layer")
}
/^[ \t]*#[ \t]*include[ \t]*"/ {
    split($0, quoted, "\""); split(quoted[2], parts, "/")
    if (!(parts[1] in depth) || quoted[2] ~ /\.\./) complain("names no layer in " quoted[2])
    else if (depth[parts[1]] < depth[layer]) complain(layer " may not include " quoted[2])
    else if (layer == "lab" && parts[1] !~ /^(lab|base|formats|output)$/) complain("lab may not include " quoted[2])
    else if (layer == "hints" && parts[1] == "host") complain("hints are pure: no " quoted[2])
}
/^[ \t]*#[ \t]*include[ \t]*<(unistd|fcntl|dirent|poll|signal|time|sys\/.*)\.h>/ && !(layer in may_call) {
    complain(layer " may make no system call")
}
/SYS_(exec|socket|connect|bind|clone|v?fork)/ && layer != "lab" { complain("a raw call would get past the link check") }
END { exit failed }
' {} +
