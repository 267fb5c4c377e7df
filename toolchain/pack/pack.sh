#!/bin/sh
# Strips a little-endian binary that was linked with image.ld, and moves the contents of .rodata and
# .data into .packed, as two zstd frames. No address changes. Usage: pack.sh STRIP BINARY OUTPUT
set -eu
export LC_ALL=C
output=$3 plain=$3.plain packed=$3.zst
trap 'rm -f "$plain" "$packed"' EXIT
if ! command -v zstd >/dev/null; then
    echo "pack: zstd is missing: install it, or let 'make demo' do so" >&2
    exit 1
fi
"$1" --remove-section=.comment -o "$plain" "$2"

# Where the ELF headers hold the fields that change.
case $(readelf --file-header "$plain") in
*ELF64*) word=8 e_phoff=32 e_shoff=40 ph_size=56 p_filesz=32 sh_size=64 sh_offset=24 ;;
*) word=4 e_phoff=28 e_shoff=32 ph_size=32 p_filesz=16 sh_size=40 sh_offset=16 ;;
esac
p_offset=$word sh_type=4 nobits=8 relro=$((0x6474e552))

number_at() { od -An -tu4 -j "$1" -N 4 "$plain" | tr -d ' '; }
bytes_at() { tail -c +$(($1 + 1)) "$plain" | head -c "$2"; }
set_number() {
    printf %b "$(printf '\\0%o' $(($2 & 255)) $(($2 >> 8 & 255)) $(($2 >> 16 & 255)) $(($2 >> 24)))" |
        dd of="$plain" bs=1 seek="$1" conv=notrunc status=none
}

# Sets `header`, `offset` and `size` for the section of that name.
find_section() {
    index=$(readelf --wide --sections "$plain" | sed -n "s/^ *\[ *\([0-9]*\)\] $1 .*/\1/p")
    header=$((sections + ${index:?no section $1} * sh_size))
    offset=$(number_at $((header + sh_offset)))
    size=$(number_at $((header + sh_offset + word)))
}
sections=$(number_at $e_shoff)
file_size=$(wc -c <"$plain")

for name in .rodata .data; do
    find_section $name
    bytes_at "$offset" "$size" | zstd -q -19 --no-check --no-content-size
    set_number $((header + sh_type)) $nobits
done >"$packed"
tail_start=$(((offset + size) / 8 * 8))

find_section .packed
packed_size=$(wc -c <"$packed")
if [ "$packed_size" -gt "$size" ]; then
    echo "pack: the data of $2 needs more room than image.ld gives to .packed" >&2
    exit 1
fi
set_number $((header + sh_offset + word)) "$packed_size"
head_size=$offset
packed_end=$((head_size + packed_size))
padding=$((-packed_end & 7))
cut=$((tail_start - packed_end - padding))

# The data segment's part in the file, and so RELRO's, now ends with .packed.
for index in 1 2; do
    header=$(($(number_at $e_phoff) + index * ph_size))
    set_number $((header + p_filesz)) $((packed_end - $(number_at $((header + p_offset)))))
done
if [ "$(number_at $header)" != $relro ]; then
    echo "pack: the segments of $2 are not those of image.ld" >&2
    exit 1
fi

# What lay behind the data moves up.
for header in $(seq "$sections" $sh_size $((file_size - 1))); do
    offset=$(number_at $((header + sh_offset)))
    [ "$offset" -le "$head_size" ] ||
        set_number $((header + sh_offset)) $((offset < tail_start ? packed_end : offset - cut))
done
set_number $e_shoff $((sections - cut))

rm -f "$output"
{
    bytes_at 0 "$head_size"
    cat "$packed"
    head -c $padding /dev/zero
    bytes_at $tail_start "$file_size"
} >"$output"
chmod +x "$output"
