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
