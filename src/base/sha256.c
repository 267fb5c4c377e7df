#include "base/sha256.h"

void sha256_begin(Sha256 *hash)
{
    br_sha256_init(&hash->context);
}

void sha256_add(Sha256 *hash, Slice bytes)
{
    br_sha256_update(&hash->context, bytes.data, bytes.size);
}

void sha256_end(const Sha256 *hash, uint8_t digest[SHA256_BYTES])
{
    br_sha256_out(&hash->context, digest);
}

bool sha256_is_hex(Slice s)
{
    size_t size = 0;
    while (size < s.size &&
           (is_digit(s.data[size]) || (s.data[size] >= 'a' && s.data[size] <= 'f')))
        size++;
    return size == s.size && size == 2 * (size_t)SHA256_BYTES;
}
