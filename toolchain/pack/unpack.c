/* The entry point. It unpacks the data that pack.sh compressed, and then starts the C library.
 * Nothing is relocated yet and there is no constant data, so this code may use neither. Its input
 * is a part of the binary, and is trusted as the code is. The format is LZMA with an
 * end marker, and no context from the position or the byte before (lc, lp and pb of 0). */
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
    HEADER_BYTES = 13 + 1, /* The range coder's first byte is always 0. */
    CHANCE_BITS = 11,
    STATES = 12,
    STATES_AFTER_LITERAL = 7,
    MODELLED_SLOTS = 14,
    ALIGN_BITS = 4,
};

typedef uint16_t Chance; /* That the next bit is 0. */

typedef struct {
    Chance longer[2], small[8], medium[8], large[256];
} Lengths;

typedef struct {
    Chance is_match[STATES], is_repeat[STATES], older[3][STATES], is_long[STATES];
    Chance literals[3 * 256], slots[4][64], low_bits[128], aligned[1 << ALIGN_BITS];
    Lengths of_match, of_repeat;
} Model;

typedef struct {
    const uint8_t *next;
    uint32_t range, code;
} Coder;

static inline void refill(Coder *coder)
{
    if (coder->range >> 24 == 0) {
        coder->range <<= 8;
        coder->code = coder->code << 8 | *coder->next++;
    }
}

/* Without a branch, since no processor can predict compressed data. */
static inline unsigned take_bit(Coder *coder, Chance *chance)
{
    const uint32_t known = *chance, bound = (coder->range >> CHANCE_BITS) * known;
    const uint32_t one = -(uint32_t)(coder->code >= bound);
    coder->range = bound + (one & (coder->range - 2 * bound));
    coder->code -= one & bound;
    *chance = (Chance)(known + (~one & ((1U << CHANCE_BITS) - known) >> 5) - (one & known >> 5));
    refill(coder);
    return one & 1;
}

static unsigned take_tree(Coder *coder, Chance *tree, unsigned bits)
{
    Coder own = *coder; /* A copy stays in registers. */
    unsigned node = 1;
    while (node >> bits == 0)
        node = 2 * node + take_bit(&own, tree + node);
    *coder = own;
    return node - (1U << bits);
}

static unsigned take_reversed(Coder *coder, Chance *tree, unsigned bits)
{
    unsigned value = 0;
    for (unsigned forwards = take_tree(coder, tree, bits); bits--; forwards >>= 1)
        value = 2 * value + (forwards & 1);
    return value;
}

static unsigned take_flag(Coder *coder, Chance *chance)
{
    return take_bit(coder, chance);
}

/* Counted from the shortest, which is 2. */
static unsigned take_length(Coder *coder, Lengths *lengths)
{
    if (!take_flag(coder, &lengths->longer[0]))
        return take_tree(coder, lengths->small, 3);
    return take_flag(coder, &lengths->longer[1]) ? 16 + take_tree(coder, lengths->large, 8)
                                                 : 8 + take_tree(coder, lengths->medium, 3);
}

static uint32_t take_distance(Coder *coder, Model *model, unsigned length)
{
    const unsigned slot = take_tree(coder, model->slots[length < 3 ? length : 3], 6);
    if (slot < 4)
        return slot;
    unsigned bits = slot / 2 - 1;
    uint32_t distance = (2 + slot % 2) << bits;
    if (slot < MODELLED_SLOTS)
        return distance + take_reversed(coder, model->low_bits + distance - slot, bits);
    while (bits-- > ALIGN_BITS) {
        coder->range >>= 1;
        if (coder->code >= coder->range) {
            coder->code -= coder->range;
            distance += 1U << bits;
        }
        refill(coder);
    }
    return distance + take_reversed(coder, model->aligned, ALIGN_BITS);
}

/* After a match, the byte that would have continued it is the context, until the two differ. */
static uint8_t take_literal_after(Coder *coder, Chance *literals, unsigned expected)
{
    unsigned node = 1;
    for (unsigned alike = 256; node < 256;) {
        expected <<= 1;
        const unsigned bit = take_bit(coder, literals + alike + (expected & alike) + node);
        node = 2 * node + bit;
        alike &= bit ? expected : ~expected;
    }
    return (uint8_t)node;
}

/* Returns the end of the stream. */
static const uint8_t *unpack(const uint8_t *stream, uint8_t *out)
{
    union {
        Model named;
        Chance all[sizeof(Model) / sizeof(Chance)];
    } chances;
    Model *const model = &chances.named;
    for (size_t i = 0; i < sizeof(Model) / sizeof(Chance); i++)
        chances.all[i] = 1 << (CHANCE_BITS - 1);
    Coder coder = {stream + HEADER_BYTES, UINT32_MAX, 0};
    for (int i = 0; i < 4; i++)
        coder.code = coder.code << 8 | *coder.next++;

    uint32_t recent[4];
    recent[0] = recent[1] = recent[2] = recent[3] = 0;
    for (unsigned state = 0;;) {
        const unsigned after_match = state >= STATES_AFTER_LITERAL;
        if (!take_bit(&coder, &model->is_match[state])) {
            *out = after_match ? take_literal_after(&coder, model->literals, *(out - 1 - recent[0]))
                               : (uint8_t)take_tree(&coder, model->literals, 8);
            out++;
            state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6;
            continue;
        }
        unsigned size = 1, age = 0;
        uint32_t distance = 0;
        if (take_flag(&coder, &model->is_repeat[state])) {
            while (age < 3 && take_flag(&coder, &model->older[age][state]))
                age++;
            distance = recent[age];
            if (age || take_flag(&coder, &model->is_long[state]))
                size = 2 + take_length(&coder, &model->of_repeat);
            state = after_match ? 11 : size == 1 ? 9 : 8;
        } else {
            size = 2 + take_length(&coder, &model->of_match);
            distance = take_distance(&coder, model, size - 2);
            age = 3;
            state = after_match ? 10 : 7;
        }
        if (distance == UINT32_MAX)
            return coder.next;
        for (; age; age--)
            recent[age] = recent[age - 1];
        recent[0] = distance;
        for (const uint8_t *from = out - 1 - distance; size--;)
            *out++ = *from++;
    }
}

void unpack_start_c(size_t *stack, size_t *dynamic)
{
    /* The size of the dictionary, which is not 0 in a packed binary. */
    if (packed_start[3])
        unpack(unpack(packed_start, rodata_start), data_start);
    start_libc(stack, dynamic);
}
