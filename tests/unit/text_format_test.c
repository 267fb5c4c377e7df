#include "check.h"

#include <stdio.h>

/* The C library is the oracle, in every buffer from one byte to more than enough. */
#define CHECK_AS_PRINTF(...) \
    for (size_t capacity = 1; capacity <= 128; capacity++) { \
        char wanted[128]; \
        char got[128]; \
        Text text = text_over(got, capacity); \
        const int size = snprintf(wanted, capacity, __VA_ARGS__); \
        text_format(&text, __VA_ARGS__); \
        CHECK_TEXT(text_slice(&text), wanted); \
        CHECK(got[text.size] == '\0' && text.overflow == ((size_t)size >= capacity)); \
    }

TEST(text_format_writes_integers_as_printf_does)
{
    static const int64_t values[] = {0, 1, -1, 42, -4242, INT32_MIN, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const long long v = values[i];
        CHECK_AS_PRINTF("%d|%u|%x|%X|%o", (int)v, (unsigned)v, (unsigned)v, (unsigned)v,
                        (unsigned)v)
        CHECK_AS_PRINTF("%lld|%llu|%llo|%ld|%zu", v, (unsigned long long)v, (unsigned long long)v,
                        (long)v, (size_t)v)
        CHECK_AS_PRINTF("%02d|%6d|%-6d|%+03d|%.3d|%*d", (int)v, (int)v, (int)v, (int)v, (int)v, -4,
                        (int)v)
        CHECK_AS_PRINTF("%#x|%#o|%04llx|%jd", (unsigned)v, (unsigned)v, (unsigned long long)v,
                        (intmax_t)v)
    }
}

TEST(text_format_writes_strings_as_printf_does){
    CHECK_AS_PRINTF("100%% %c%s|%5s|%-5s|%-*s|", 'a', "", "bc", "de", 3, "long")
        CHECK_AS_PRINTF("%.*s|%-7.*s|%.*s|%.0s", 2, "abc", 3, "defg", 5, "h\0ij", "k")}

TEST(slice_find_byte_finds_the_first_at_every_place_and_looks_no_further)
{
    char bytes[50] = {0};
    for (size_t at = sizeof bytes; at-- > 0;) {
        bytes[at] = '\xff';
        CHECK_INT(slice_find_byte((Slice){bytes, sizeof bytes}, '\xff'), at);
        CHECK(slice_find_byte((Slice){bytes, at}, '\xff') == NOT_FOUND);
    }
}
