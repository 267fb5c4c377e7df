#include "base/md5.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie");

/* Each step waits for the one before, through `b`. This keeps the compiler from moving work that
 * does not need `b` behind that wait. */
#define SETTLE(value) __asm__("" : "+r"(value))

static void compress(uint32_t state[4], const char *block)
{
    static const uint32_t sines[64] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
        0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
        0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
        0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
        0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
        0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
        0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
        0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
        0xeb86d391};
    static const uint8_t shifts[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first_word[4] = {0, 1, 5, 0};
    static const uint8_t stride[4] = {1, 5, 3, 7};
    uint32_t a = state[0];
    uint32_t b = state[1];
    uint32_t c = state[2];
    uint32_t d = state[3];
#pragma GCC unroll 64
    for (size_t i = 0; i < 64; i++) {
        const size_t round = i / 16;
        uint32_t word = 0;
        __builtin_memcpy(&word, block + 4 * ((first_word[round] + stride[round] * i) % 16), 4);
        /* The second round's two halves share no bit, so they can be added apart. */
        uint32_t sum = a + word + sines[i] + (round == 1 ? c & ~d : 0);
        uint32_t early = round == 1 ? d : round == 3 ? ~d : c ^ d;
        SETTLE(sum);
        SETTLE(early);
        if (round < 2)
            sum += round == 0 ? (b & early) ^ d : b & early;
        else
            sum += round == 2 ? b ^ early : (b | early) ^ c;
        const unsigned shift = shifts[round][i % 4];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

void md5_begin(Md5 *hash)
{
    *hash = (Md5){.state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
}

void md5_add(Md5 *hash, Slice bytes)
{
    while (bytes.size) {
        const size_t held = (size_t)(hash->size % MD5_BLOCK_BYTES);
        const Slice part = slice_head(bytes, MD5_BLOCK_BYTES - held);
        if (part.size < MD5_BLOCK_BYTES)
            memcpy(hash->block + held, part.data, part.size);
        if (held + part.size == MD5_BLOCK_BYTES)
            compress(hash->state, held ? hash->block : part.data);
        hash->size += part.size;
        bytes = slice_skip(bytes, part.size);
    }
}

void md5_end(Md5 *hash, uint8_t digest[MD5_BYTES])
{
    static const char padding[MD5_BLOCK_BYTES] = "\x80";
    const uint64_t bits = hash->size * 8;
    md5_add(hash, (Slice){padding, 1 + (size_t)((55 - hash->size) % MD5_BLOCK_BYTES)});
    md5_add(hash, (Slice){(const char *)&bits, sizeof bits});
    memcpy(digest, hash->state, MD5_BYTES);
}
