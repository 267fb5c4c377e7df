#include "base/slice.h"

#include "base/quick.h"

extern inline const char *slice_bytes(Slice s);
extern inline char to_lower(char c);
extern inline Slice slice_head(Slice s, size_t size);
extern inline Slice slice_skip(Slice s, size_t size);
extern inline bool slice_starts(Slice s, Slice prefix);
extern inline bool slice_equal(Slice a, Slice b);
extern inline bool slice_ends(Slice s, Slice suffix);
extern inline bool slice_is_zeroed(Slice s);
extern inline bool slice_eat(Slice *s, Slice prefix);
extern inline bool slice_eat_suffix(Slice *s, Slice suffix);

Slice slice_of(const char *string)
{
    return (Slice){string, string ? strlen(string) : 0};
}

int slice_compare(Slice a, Slice b)
{
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool slice_equal_nocase(Slice a, Slice b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++) {
        if (to_lower(a.data[i]) != to_lower(b.data[i]))
            return false;
    }
    return true;
}

#ifdef HAS_BYTE_BLOCKS
QUICK size_t index_in_blocks(Slice s, uint8_t byte)
{
    RETURN_FIRST(s, c == byte);
}

QUICK size_t index_of(Slice s, uint8_t byte)
{
    /* A line of a log is a few such strides, and a buffer without NULs thousands. */
    enum { BLOCK = sizeof(ByteBlock), STRIDE = 4 * BLOCK };
    size_t start = 0;
    for (; s.size - start >= STRIDE; start += STRIDE) {
        const char *const at = s.data + start;
        const ByteBlock hits[] = {(ByteBlock)(block_at(at) == byte),
                                  (ByteBlock)(block_at(at + BLOCK) == byte),
                                  (ByteBlock)(block_at(at + 2 * (size_t)BLOCK) == byte),
                                  (ByteBlock)(block_at(at + 3 * (size_t)BLOCK) == byte)};
        if (first_hit(hits[0] | hits[1] | hits[2] | hits[3]) < BLOCK)
            return start + first_hit_of_four(hits);
    }
    return start + index_in_blocks(slice_skip(s, start), byte);
}
#endif

size_t slice_find_byte(Slice s, char byte)
{
#ifdef HAS_BYTE_BLOCKS
    const size_t at = index_of(s, (uint8_t)byte);
    return at < s.size ? at : NOT_FOUND;
#else
    const char *const found = s.size ? memchr(s.data, byte, s.size) : NULL;
    return found ? (size_t)(found - s.data) : NOT_FOUND;
#endif
}

size_t slice_find(Slice s, Slice needle)
{
    if (needle.size == 0)
        return 0;
    for (size_t from = 0; s.size - from >= needle.size; from++) {
        const size_t step = slice_find_byte(slice_skip(s, from), needle.data[0]);
        if (step == NOT_FOUND)
            break;
        from += step;
        if (slice_starts(slice_skip(s, from), needle))
            return from;
    }
    return NOT_FOUND;
}

size_t slice_find_nocase(Slice s, Slice needle)
{
    for (size_t at = 0; at + needle.size <= s.size; at++) {
        if (slice_equal_nocase(slice_head(slice_skip(s, at), needle.size), needle))
            return at;
    }
    return NOT_FOUND;
}

size_t slice_find_last(Slice s, Slice needle)
{
    for (size_t end = s.size + 1; end-- > needle.size;) {
        if (slice_starts(slice_skip(s, end - needle.size), needle))
            return end - needle.size;
    }
    return NOT_FOUND;
}

bool slice_contains(Slice s, Slice needle)
{
    return slice_find(s, needle) != NOT_FOUND;
}

Slice slice_trim_start(Slice s)
{
    size_t spaces = 0;
    while (spaces < s.size && is_space(s.data[spaces]))
        spaces++;
    return slice_skip(s, spaces);
}

Slice slice_trim(Slice s)
{
    while (s.size && is_space(s.data[s.size - 1]))
        s.size--;
    return slice_trim_start(s);
}

Slice slice_unquote(Slice s)
{
    const bool quoted =
        s.size >= 2 && (s.data[0] == '"' || s.data[0] == '\'') && s.data[s.size - 1] == s.data[0];
    return quoted ? (Slice){s.data + 1, s.size - 2} : s;
}

Slice slice_take_field(Slice *rest, char separator)
{
    const size_t at = slice_find_byte(*rest, separator);
    const Slice field = slice_head(*rest, at);
    *rest = at == NOT_FOUND ? NO_SLICE : slice_skip(*rest, at + 1);
    return field;
}

static Slice take(Slice *rest, size_t size)
{
    const Slice taken = slice_head(*rest, size);
    *rest = slice_skip(*rest, size);
    return taken;
}

Slice slice_take_word(Slice *rest)
{
    *rest = slice_trim_start(*rest);
    size_t size = 0;
    while (size < rest->size && !is_space(rest->data[size]))
        size++;
    return take(rest, size);
}

Slice slice_take_digits(Slice *rest)
{
    size_t size = 0;
    while (size < rest->size && is_digit(rest->data[size]))
        size++;
    return take(rest, size);
}

bool slice_to_int(Slice s, unsigned base, int64_t *value)
{
    int64_t sum = 0;
    for (size_t i = 0; i < s.size; i++) {
        const char c = to_lower(s.data[i]);
        const int digit = is_digit(c) ? c - '0' : is_letter(c) ? c - 'a' + 10 : (int)base;
        if (digit >= (int)base || __builtin_mul_overflow(sum, (int64_t)base, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (s.size)
        *value = sum;
    return s.size > 0;
}

/* The size of the pattern's first element if it matches `byte`, else 0. */
static size_t match_element(Slice pattern, char byte)
{
    if (pattern.size == 0)
        return 0;
    const size_t close = pattern.data[0] == '[' ? slice_find_byte(pattern, ']') : NOT_FOUND;
    if (close == NOT_FOUND)
        return pattern.data[0] == '?' || pattern.data[0] == byte;

    Slice set = slice_skip(slice_head(pattern, close), 1);
    const bool negated = slice_eat(&set, S("!")) || slice_eat(&set, S("^"));
    bool member = false;
    while (set.size) {
        const size_t last = set.size >= 3 && set.data[1] == '-' ? 2 : 0;
        member |= (uint8_t)byte >= (uint8_t)set.data[0] && (uint8_t)byte <= (uint8_t)set.data[last];
        set = slice_skip(set, last + 1);
    }
    return member != negated ? close + 1 : 0;
}

bool slice_matches(Slice s, Slice pattern)
{
    Slice after_star = NO_SLICE;
    Slice retry = NO_SLICE;
    while (s.size) {
        if (slice_eat(&pattern, S("*"))) {
            after_star = pattern;
            retry = s;
            continue;
        }
        const size_t matched = match_element(pattern, s.data[0]);
        if (matched) {
            pattern = slice_skip(pattern, matched);
            s = slice_skip(s, 1);
        } else if (after_star.data) {
            pattern = after_star;
            s = retry = slice_skip(retry, 1);
        } else {
            return false;
        }
    }
    while (slice_eat(&pattern, S("*"))) {
    }
    return pattern.size == 0;
}

bool slice_matches_any(Slice s, const char *patterns)
{
    Slice rest = slice_of(patterns);
    while (rest.size) {
        if (slice_matches(s, slice_take_field(&rest, ' ')))
            return true;
    }
    return false;
}
