/* MD5, because dpkg records nothing stronger. Verifying a host is mostly this, and BearSSL's is
 * written to be small. */
#pragma once

#include "base/slice.h"

enum { MD5_BYTES = 16, MD5_BLOCK_BYTES = 64 };

typedef struct {
    uint32_t state[4];
    uint64_t size;
    char block[MD5_BLOCK_BYTES];
} Md5;

void md5_begin(Md5 *hash);
void md5_add(Md5 *hash, Slice bytes);
void md5_end(Md5 *hash, uint8_t digest[MD5_BYTES]);
