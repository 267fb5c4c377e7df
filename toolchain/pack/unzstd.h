/* A Zstandard decoder (RFC 8878) for the entry point, where the library's cannot run: there is no
 * canary yet, and nothing is relocated. Its input is a part of the binary, and is trusted as the
 * code is. A frame has no dictionary, content size or checksum. Little-endian machines only. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FRAME_HEADER_BYTES = 6, BLOCK_BYTES_MAX = 128 * 1024, CODE_BITS_MAX = 11 };
enum { STATE_BITS_MAX = 9, SYMBOLS_MAX = 53 };
enum { RAW, REPEATED, COMPRESSED };                   /* How a block or its literals are stored. */
enum { PREDEFINED, ONE_SYMBOL, DESCRIBED };           /* How a table is given. */
enum { LITERAL_LENGTH, OFFSET, MATCH_LENGTH, PARTS }; /* Of a sequence. */

typedef struct {
    const uint8_t *bytes;
    ptrdiff_t at; /* In bits. Read backwards, it may pass below 0 into bits that do not matter. */
} Bits;

typedef struct {
    uint8_t symbol, bits;
    uint16_t next;
} State;

typedef struct {
    unsigned bits;
    State states[1 << STATE_BITS_MAX];
} Table;

/* A block may take over any of these from the one before. */
typedef struct {
    Table tables[PARTS];
    size_t offsets[3];
    unsigned code_bits;
    State codes[1 << CODE_BITS_MAX];
    uint8_t literals[BLOCK_BYTES_MAX];
} Frame;

/* At most 25 bits. */
static inline __attribute__((always_inline)) unsigned peek(Bits bits, unsigned count)
{
    uint32_t word;
    __builtin_memcpy(&word, bits.bytes + (bits.at >> 3), sizeof word);
    return word >> (bits.at & 7) & ((1U << count) - 1);
}

static unsigned take_forwards(Bits *bits, unsigned count)
{
    const unsigned value = peek(*bits, count);
    bits->at += (ptrdiff_t)count;
    return value;
}

static inline __attribute__((always_inline)) unsigned take_backwards(Bits *bits, unsigned count)
{
    bits->at -= (ptrdiff_t)count;
    return peek(*bits, count);
}

static unsigned top_bit(unsigned value)
{
    return 31 - (unsigned)__builtin_clz(value);
}

static Bits from_the_end(const uint8_t *bytes, size_t size)
{
    return (Bits){bytes, (ptrdiff_t)(8 * (size - 1) + top_bit(bytes[size - 1]))};
}

/* A share of -1 is for a symbol that is rarer than one state. */
static void build_table(Table *table, unsigned bits, const int16_t *shares, unsigned symbols)
{
    const unsigned size = 1U << bits;
    unsigned ranks[SYMBOLS_MAX];
    unsigned common = size;
    table->bits = bits;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        ranks[symbol] = shares[symbol] < 0 ? 1 : (unsigned)shares[symbol];
        if (shares[symbol] < 0)
            table->states[--common].symbol = (uint8_t)symbol;
    }
    for (unsigned symbol = 0, at = 0; symbol < symbols; symbol++) {
        for (int i = 0; i < shares[symbol]; i++) {
            table->states[at].symbol = (uint8_t)symbol;
            do
                at = (at + size / 2 + size / 8 + 3) & (size - 1);
            while (at >= common);
        }
    }
    for (State *state = table->states; state < table->states + size; state++) {
        const unsigned rank = ranks[state->symbol]++;
        state->bits = (uint8_t)(bits - top_bit(rank));
        state->next = (uint16_t)((rank << state->bits) - size);
    }
}

/* This and the other readers return what follows. */
static const uint8_t *read_table(const uint8_t *in, Table *table)
{
    Bits bits = {in, 0};
    int16_t shares[SYMBOLS_MAX];
    unsigned symbols = 0;
    const unsigned table_bits = 5 + take_forwards(&bits, 4);
    for (unsigned left = (1U << table_bits) + 1; left > 1;) {
        const unsigned low_bits = top_bit(left);
        const unsigned short_values = (2U << low_bits) - 1 - left;
        unsigned value = take_forwards(&bits, low_bits);
        if (value >= short_values && take_forwards(&bits, 1))
            value += (1U << low_bits) - short_values;
        shares[symbols++] = (int16_t)((int)value - 1);
        left -= value ? value - 1 : 1;
        for (unsigned zeros = 3; value == 1 && zeros == 3;) {
            zeros = take_forwards(&bits, 2);
            for (unsigned i = 0; i < zeros; i++)
                shares[symbols++] = 0;
        }
    }
    build_table(table, table_bits, shares, symbols);
    return in + (bits.at + 7) / 8;
}

static const uint8_t *read_weights(const uint8_t *in, uint8_t *weights, unsigned *count)
{
    const unsigned header = *in++;
    if (header > 127) {
        for (*count = 0; *count < header - 127; ++*count)
            weights[*count] = *count % 2 ? *in++ & 15 : *in >> 4;
        return in + *count % 2;
    }
    Table table;
    const uint8_t *const stream = read_table(in, &table);
    Bits bits = from_the_end(stream, (size_t)(in + header - stream));
    /* Two states take turns, and each has one more symbol once the bits have run out. */
    unsigned states[2];
    states[0] = take_backwards(&bits, table.bits);
    states[1] = take_backwards(&bits, table.bits);
    for (*count = 0;;) {
        unsigned *const turn = &states[*count % 2];
        const State state = table.states[*turn];
        weights[(*count)++] = state.symbol;
        if (bits.at < 0)
            return in + header;
        *turn = state.next + take_backwards(&bits, state.bits);
    }
}

static const uint8_t *read_codes(const uint8_t *in, Frame *frame)
{
    uint8_t weights[256];
    unsigned count = 0;
    unsigned total = 0;
    in = read_weights(in, weights, &count);
    for (unsigned i = 0; i < count; i++)
        total += 1U << weights[i] >> 1;
    frame->code_bits = top_bit(total) + 1;
    weights[count] = (uint8_t)(top_bit((1U << frame->code_bits) - total) + 1);
    State *code = frame->codes;
    for (unsigned weight = 1; weight <= frame->code_bits; weight++) {
        for (unsigned symbol = 0; symbol <= count; symbol++) {
            for (unsigned i = weights[symbol] == weight ? 1U << weight >> 1 : 0; i; i--, code++) {
                code->symbol = (uint8_t)symbol;
                code->bits = (uint8_t)(frame->code_bits + 1 - weight);
            }
        }
    }
    return in;
}

/* Byte by byte, since a match may overlap its own copy. A step of 0 repeats one byte. */
static uint8_t *copy(uint8_t *out, const uint8_t *from, size_t size, size_t step)
{
    for (; size--; from += step)
        *out++ = *from;
    return out;
}

static const uint8_t *read_literals(const uint8_t *in, Frame *frame, size_t *count)
{
    Bits header = {in, 0};
    const unsigned kind = take_forwards(&header, 2);
    const unsigned form = take_forwards(&header, 2);
    if (kind < COMPRESSED) {
        header.at -= !(form & 1);
        *count = take_forwards(&header, form & 1 ? 8 + 4 * form : 5);
        in += header.at / 8;
        copy(frame->literals, in, *count, kind == RAW);
        return in + (kind == RAW ? *count : 1);
    }
    const unsigned size_bits = form ? 6 + 4 * form : 10;
    *count = take_forwards(&header, size_bits);
    const size_t size = take_forwards(&header, size_bits);
    in += header.at / 8;
    const uint8_t *const end = in + size;
    if (kind == COMPRESSED)
        in = read_codes(in, frame);

    Bits sizes = {in, 0};
    in += form ? 6 : 0;
    uint8_t *out = frame->literals;
    for (unsigned more = form ? 4 : 1; more--;) {
        const size_t stream_size = more ? take_forwards(&sizes, 16) : (size_t)(end - in);
        const uint8_t *const stop = more ? out + (*count + 3) / 4 : frame->literals + *count;
        const unsigned code_bits = frame->code_bits;
        Bits bits = from_the_end(in, stream_size);
        for (bits.at -= (ptrdiff_t)code_bits; out < stop; out++) {
            const State code = frame->codes[peek(bits, code_bits)];
            *out = code.symbol;
            bits.at -= code.bits;
        }
        in += stream_size;
    }
    return end;
}

static const uint8_t *read_tables(const uint8_t *in, Frame *frame)
{
    /* The bits of a state, the number of symbols, and then each one's share. */
    static const int16_t predefined[PARTS][2 + SYMBOLS_MAX] = {
        {6, 36, 4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1,  1,  1,  2,
         2, 2,  2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1},
        {5, 29, 1, 1, 1, 1, 1, 1, 2, 2, 2,  1,  1,  1,  1, 1,
         1, 1,  1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
        {6, 53, 1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
         1, 1,  1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}};
    const unsigned modes = *in++;
    for (unsigned part = 0; part < PARTS; part++) {
        Table *const table = &frame->tables[part];
        const int16_t *const usual = predefined[part];
        const unsigned mode = modes >> (6 - 2 * part) & 3;
        if (mode == PREDEFINED) {
            build_table(table, (unsigned)usual[0], usual + 2, (unsigned)usual[1]);
        } else if (mode == ONE_SYMBOL) {
            table->bits = 0;
            table->states[0] = (State){*in++, 0, 0};
        } else if (mode == DESCRIBED) {
            in = read_table(in, table);
        }
    }
    return in;
}

/* The first `plain` symbols stand for themselves, and each of the rest for a range. */
static size_t take_length(Bits *bits, unsigned symbol, unsigned plain, const uint8_t *range_bits)
{
    if (symbol < plain)
        return symbol;
    size_t length = plain;
    for (; symbol > plain; symbol--)
        length += (size_t)1 << *range_bits++;
    return length + take_backwards(bits, *range_bits);
}

/* The values 1 to 3 name the latest offsets. */
static size_t choose_offset(size_t *latest, size_t value, size_t literals)
{
    size_t age = value > 3 ? 3 : value - (literals != 0);
    const size_t offset = value > 3 ? value - 3 : age == 3 ? latest[0] - 1 : latest[age];
    for (age -= age == 3; age; age--)
        latest[age] = latest[age - 1];
    return latest[0] = offset;
}

/* Returns the end of the output. */
static uint8_t *unpack_block(const uint8_t *in, const uint8_t *end, Frame *frame, uint8_t *out)
{
    static const uint8_t literal_ranges[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                             7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    static const uint8_t match_ranges[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                           7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    size_t literal_count = 0;
    in = read_literals(in, frame, &literal_count);
    const uint8_t *literal = frame->literals;
    size_t count = *in++;
    if (count == 255) {
        count = 0x7f00 + peek((Bits){in, 0}, 16);
        in += 2;
    } else if (count >= 128) {
        count = (count - 128) << 8 | *in++;
    }
    if (count) {
        in = read_tables(in, frame);
        const Table *const tables = frame->tables;
        Bits bits = from_the_end(in, (size_t)(end - in));
        unsigned states[PARTS];
        for (unsigned part = 0; part < PARTS; part++)
            states[part] = take_backwards(&bits, tables[part].bits);
        while (count--) {
            const State of_literals = tables[LITERAL_LENGTH].states[states[LITERAL_LENGTH]];
            const State of_offset = tables[OFFSET].states[states[OFFSET]];
            const State of_match = tables[MATCH_LENGTH].states[states[MATCH_LENGTH]];
            const size_t value = (1U << of_offset.symbol) + take_backwards(&bits, of_offset.symbol);
            const size_t match = 3 + take_length(&bits, of_match.symbol, 32, match_ranges);
            const size_t literals = take_length(&bits, of_literals.symbol, 16, literal_ranges);
            states[LITERAL_LENGTH] = of_literals.next + take_backwards(&bits, of_literals.bits);
            states[MATCH_LENGTH] = of_match.next + take_backwards(&bits, of_match.bits);
            states[OFFSET] = of_offset.next + take_backwards(&bits, of_offset.bits);
            out = copy(out, literal, literals, 1);
            literal += literals;
            out = copy(out, out - choose_offset(frame->offsets, value, literals), match, 1);
        }
    }
    return copy(out, literal, (size_t)(frame->literals + literal_count - literal), 1);
}

/* Up to three bytes after the frame are read, and not used. */
static const uint8_t *unzstd(const uint8_t *in, uint8_t *out)
{
    Frame frame;
    frame.offsets[0] = 1;
    frame.offsets[1] = 4;
    frame.offsets[2] = 8;
    frame.code_bits = 0;
    in += FRAME_HEADER_BYTES;
    for (unsigned header = 0; !(header & 1);) {
        header = peek((Bits){in, 0}, 24);
        const unsigned kind = header >> 1 & 3;
        const size_t size = header >> 3;
        in += 3;
        out = kind == COMPRESSED ? unpack_block(in, in + size, &frame, out)
                                 : copy(out, in, size, kind == RAW);
        in += kind == REPEATED ? 1 : size;
    }
    return in;
}
