/* The entry point. It inflates the data that pack.sh compressed, and then starts the C library.
 * Nothing is relocated yet and there is no constant data, so this code may use neither. Its input
 * is a part of the binary, and is trusted as the code is. RFC 1951 and 1952 give the format. */
#include <stddef.h>
#include <stdint.h>

/* musl's few instructions that call START_c with the stack and the dynamic section. */
#define START "unpack_start"
#if defined __x86_64__
#include <arch/x86_64/crt_arch.h>
#elif defined __i386__
#include <arch/i386/crt_arch.h>
#elif defined __aarch64__
#include <arch/aarch64/crt_arch.h>
#else
#include <arch/arm/crt_arch.h>
#endif

#pragma GCC visibility push(hidden)
extern uint8_t packed_start[], rodata_start[], data_start[];
void start_libc(size_t *stack, size_t *dynamic) __asm__("_start_c");
void unpack_start_c(size_t *stack, size_t *dynamic);

enum {
    GZIP_HEADER_BYTES = 10,
    GZIP_TRAILER_BYTES = 8,
    CODE_BITS_MAX = 15,
    QUICK_BITS = 10,
    END_OF_BLOCK = 256,
    LITERALS_MAX = 288,
    DISTANCES_MAX = 32,
    LENGTH_CODES = 19,
};
enum { STORED, FIXED, DYNAMIC };

typedef struct {
    const uint8_t *bytes;
    size_t position; /* In bits. */
} Bits;

typedef struct {
    uint16_t quick[1 << QUICK_BITS]; /* By the next bits: symbol * 16 + length, or 0 if longer. */
    uint16_t counts[CODE_BITS_MAX + 1];
    uint16_t symbols[LITERALS_MAX]; /* In the order of their codes. */
} Code;

/* At least 25 bits. The trailer keeps this within the input. */
static inline uint32_t peek(const Bits *bits)
{
    const uint8_t *const at = bits->bytes + bits->position / 8;
    return (at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24) >>
           bits->position % 8;
}

static inline unsigned take(Bits *bits, unsigned count)
{
    const unsigned value = peek(bits) & ((1U << count) - 1);
    bits->position += count;
    return value;
}

static void build_code(Code *code, const uint8_t *lengths, unsigned count)
{
    unsigned known = 0, reversed = 0;
    for (unsigned i = 0; i < 1 << QUICK_BITS; i++)
        code->quick[i] = 0;
    for (unsigned length = 1; length <= CODE_BITS_MAX; length++) {
        code->counts[length] = 0;
        for (unsigned symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            code->counts[length]++;
            code->symbols[known++] = (uint16_t)symbol;
            for (unsigned i = reversed; length <= QUICK_BITS && i < 1 << QUICK_BITS;
                 i += 1U << length)
                code->quick[i] = (uint16_t)(symbol * 16 + length);
            /* The next code is one more, counted from the other end. */
            for (unsigned bit = 1U << (length - 1); bit && !((reversed ^= bit) & bit);)
                bit >>= 1;
        }
    }
}

static inline unsigned take_symbol(Bits *bits, const Code *code)
{
    const unsigned entry = code->quick[peek(bits) % (1 << QUICK_BITS)];
    bits->position += entry % 16;
    if (entry)
        return entry / 16;
    for (unsigned length = 1, rank = 0, shorter = 0;; length++) {
        rank = rank * 2 + take(bits, 1);
        if (rank < code->counts[length])
            return code->symbols[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
}

/* Lengths and distances come in groups of 2^`group` symbols, each with one more extra bit. */
static inline unsigned take_number(Bits *bits, unsigned symbol, unsigned group)
{
    if (symbol >> group == 0)
        return symbol;
    const unsigned extra = (symbol >> group) - 1;
    return ((symbol - (extra << group)) << extra) + take(bits, extra);
}

static void take_codes(Bits *bits, Code *literals, Code *distances)
{
    uint8_t lengths[LITERALS_MAX + DISTANCES_MAX];
    const unsigned literal_count = 257 + take(bits, 5), distance_count = 1 + take(bits, 5);
    const unsigned given = 4 + take(bits, 4);
    /* The order is 16, 17, 18, 0, and then outwards from 8: 7, 9, 6, 10 and so on. */
    for (unsigned i = 0; i < LENGTH_CODES; i++) {
        const unsigned symbol = i < 4 ? (16 + i) % LENGTH_CODES : i % 2 ? 9 - i / 2 : 6 + i / 2;
        lengths[symbol] = (uint8_t)(i < given ? take(bits, 3) : 0);
    }
    build_code(literals, lengths, LENGTH_CODES);
    for (unsigned i = 0, length = 0; i < literal_count + distance_count;) {
        const unsigned symbol = take_symbol(bits, literals);
        unsigned repeats = symbol < 16   ? 1
                           : symbol < 18 ? 3 + take(bits, symbol - 14)
                                         : 11 + take(bits, 7);
        if (symbol != 16)
            length = symbol < 16 ? symbol : 0;
        while (repeats--)
            lengths[i++] = (uint8_t)length;
    }
    build_code(literals, lengths, literal_count);
    build_code(distances, lengths + literal_count, distance_count);
}

static void fix_codes(Code *literals, Code *distances)
{
    uint8_t lengths[LITERALS_MAX + DISTANCES_MAX];
    for (unsigned i = 0; i < sizeof lengths; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < LITERALS_MAX ? 8 : 5;
    build_code(literals, lengths, LITERALS_MAX);
    build_code(distances, lengths + LITERALS_MAX, DISTANCES_MAX);
}

static uint8_t *inflate_block(Bits *input, uint8_t *out, const Code *literals,
                              const Code *distances)
{
    Bits bits = *input; /* A copy, which no store through `out` can change, stays in registers. */
    for (unsigned symbol; (symbol = take_symbol(&bits, literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK) {
            *out++ = (uint8_t)symbol;
            continue;
        }
        unsigned length = symbol == 285 ? 258 : 3 + take_number(&bits, symbol - 257, 2);
        const uint8_t *from = out - 1 - take_number(&bits, take_symbol(&bits, distances), 1);
        while (length--)
            *out++ = *from++;
    }
    *input = bits;
    return out;
}

/* Returns the end of the member. */
static const uint8_t *gunzip(const uint8_t *member, uint8_t *out)
{
    Bits bits = {member + GZIP_HEADER_BYTES, 0};
    for (unsigned last = 0; !last;) {
        last = take(&bits, 1);
        const unsigned type = take(&bits, 2);
        if (type == STORED) {
            bits.position += -bits.position % 8;
            unsigned size = take(&bits, 16);
            for (bits.position += 16; size; size--)
                *out++ = (uint8_t)take(&bits, 8);
            continue;
        }
        Code literals, distances;
        if (type == FIXED)
            fix_codes(&literals, &distances);
        else
            take_codes(&bits, &literals, &distances);
        out = inflate_block(&bits, out, &literals, &distances);
    }
    return bits.bytes + (bits.position + 7) / 8 + GZIP_TRAILER_BYTES;
}

void unpack_start_c(size_t *stack, size_t *dynamic)
{
    if (packed_start[0])
        gunzip(gunzip(packed_start, rodata_start), data_start);
    start_libc(stack, dynamic);
}
