#include "base/utf8.h"

size_t utf8_decode(Slice s, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (s.size == 0)
        return 0;
    const uint8_t lead = (uint8_t)s.data[0];
    const size_t size = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (size == 0 || size > s.size || lead > 0xf4)
        return 0;

    uint32_t value = size == 1 ? lead : lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)s.data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | ((uint8_t)s.data[i] & 0x3fU);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return size;
}

void text_add_utf8(Text *text, uint32_t code_point)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    const unsigned more = code_point < 0x80      ? 0
                          : code_point < 0x800   ? 1
                          : code_point < 0x10000 ? 2
                                                 : 3;
    text_add_byte(text, (char)(lead[more] | code_point >> (6 * more)));
    for (unsigned left = more; left-- > 0;)
        text_add_byte(text, (char)(0x80 | (code_point >> (6 * left) & 0x3f)));
}
