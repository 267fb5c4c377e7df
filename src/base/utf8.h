#pragma once

#include "base/text.h"

/* The size of the first character of `s`. Zero if it is cut off, overlong, a surrogate, or
 * otherwise not UTF-8. */
size_t utf8_decode(Slice s, uint32_t *code_point);

void text_add_utf8(Text *text, uint32_t code_point);
