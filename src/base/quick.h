/* For code that runs on each line of a log. All is inlined, at a price in size, so use slice.h
 * anywhere else. SSE2 and NEON are part of x86_64 and aarch64; other processors go byte by byte. */
#pragma once

#include "base/slice.h"

#if defined(__SSE2__) || defined(__aarch64__)
#define HAS_BYTE_BLOCKS 1
typedef uint8_t ByteBlock __attribute__((vector_size(16)));

ALWAYS_INLINE ByteBlock block_at(const char *bytes)
{
    ByteBlock block;
    __builtin_memcpy(&block, bytes, sizeof block);
    return block;
}

/* The index of the first byte that a comparison has set, or the size of the block. */
ALWAYS_INLINE size_t first_hit(ByteBlock hits)
{
#ifdef __SSE2__
    typedef char Signed __attribute__((vector_size(16)));
    const unsigned bits = (unsigned)__builtin_ia32_pmovmskb128((Signed)hits);
    return bits ? (unsigned)__builtin_ctz(bits) : sizeof hits;
#else
    /* NEON gathers no bits, but can narrow each byte to four. */
    typedef uint16_t Pairs __attribute__((vector_size(16)));
    typedef uint8_t Narrow __attribute__((vector_size(8)));
    const uint64_t bits = (uint64_t) __builtin_convertvector((Pairs)hits >> 4, Narrow);
    return bits ? (size_t)__builtin_ctzll(bits) / 4 : sizeof hits;
#endif
}

/* The last block overlaps the one before, so nothing past the end is read. */
#define FIND_IN_BLOCKS(s, test) \
    for (size_t at = 0; (s).size >= sizeof(ByteBlock); at += sizeof(ByteBlock)) { \
        const size_t last = (s).size - sizeof(ByteBlock); \
        at = at < last ? at : last; \
        const ByteBlock c = block_at((s).data + at); \
        const size_t hit = first_hit((ByteBlock)(test)); \
        if (hit < sizeof c || at == last) \
            return at + hit; \
    }
#else
#define FIND_IN_BLOCKS(s, test)
#endif

/* A function's body: returns the index of the first byte `c` that passes the test, or the size of
 * `s`. The test serves a byte and a block alike, so it joins its comparisons with | and &. */
#define RETURN_FIRST(s, test) \
    FIND_IN_BLOCKS(s, test) \
    for (size_t at = 0; at < (s).size; at++) { \
        const uint8_t c = (uint8_t)(s).data[at]; \
        if (test) \
            return at; \
    } \
    return (s).size

ALWAYS_INLINE bool same_word(const char *a, const char *b, size_t size)
{
    uint64_t words[2] = {0, 0};
    __builtin_memcpy(&words[0], a, size);
    __builtin_memcpy(&words[1], b, size);
    return words[0] == words[1];
}

/* With a literal, this comes to one comparison or two. */
ALWAYS_INLINE bool same_bytes(const char *a, const char *b, size_t size)
{
    if (size < 2)
        return size == 0 || *a == *b;
    if (size < 4)
        return same_word(a, b, 2) && a[size - 1] == b[size - 1];
    if (size < 8)
        return same_word(a, b, 4) && same_word(a + size - 4, b + size - 4, 4);
    for (size_t at = 8; at < size - 8; at += 8) {
        if (!same_word(a + at, b + at, 8))
            return false;
    }
    return same_word(a, b, 8) && same_word(a + size - 8, b + size - 8, 8);
}

/* These four are their namesakes in slice.h. */

ALWAYS_INLINE bool quick_starts(Slice s, Slice prefix)
{
    return s.size >= prefix.size && same_bytes(s.data, prefix.data, prefix.size);
}

ALWAYS_INLINE bool quick_equal(Slice a, Slice b)
{
    return a.size == b.size && same_bytes(a.data, b.data, b.size);
}

ALWAYS_INLINE bool quick_eat(Slice *s, Slice prefix)
{
    if (!quick_starts(*s, prefix))
        return false;
    *s = (Slice){s->data + prefix.size, s->size - prefix.size};
    return true;
}

ALWAYS_INLINE bool quick_eat_suffix(Slice *s, Slice suffix)
{
    if (s->size < suffix.size ||
        !same_bytes(s->data + s->size - suffix.size, suffix.data, suffix.size))
        return false;
    s->size -= suffix.size;
    return true;
}

/* Zeroes a struct of 16 bytes or more. The compiler's own way, on x86, is slow to start. */
ALWAYS_INLINE void quick_zero(void *object, size_t size)
{
    enum { STEP = 16 };
    for (size_t at = 0; at < size - STEP; at += STEP) {
        __builtin_memcpy((char *)object + at, &(uint64_t[2]){0}, STEP);
        __asm__("" : "+r"(at)); /* Or the loop is turned back into that. */
    }
    __builtin_memcpy((char *)object + size - STEP, &(uint64_t[2]){0}, STEP);
}
