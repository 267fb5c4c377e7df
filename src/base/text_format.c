/* printf's integers and strings. The C library's brings floating point, wide characters and
 * locales with it, which take 9 KiB on x86_64 and more where long doubles are done in software. */
#include "base/text.h"

typedef struct {
    bool left, zeros, alternate;
    char sign;
    int width;
    int precision; /* Negative if there is none. */
    size_t argument_size;
    char conversion;
} Directive;

static int take_count(const char **format, va_list *arguments)
{
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    int count = 0;
    while (is_digit(**format))
        count = count * 10 + (*(*format)++ - '0');
    return count;
}

static Directive take_directive(const char **format, va_list *arguments)
{
    Directive directive = {.precision = -1, .argument_size = sizeof(int)};
    const char *at = *format;
    for (;; at++) {
        if (*at == '-')
            directive.left = true;
        else if (*at == '0')
            directive.zeros = true;
        else if (*at == '#')
            directive.alternate = true;
        else if (*at == '+' || *at == ' ')
            directive.sign = *at;
        else
            break;
    }
    directive.width = take_count(&at, arguments);
    if (directive.width < 0) {
        directive.left = true;
        directive.width = -directive.width;
    }
    if (*at == '.') {
        at++;
        directive.precision = take_count(&at, arguments);
    }
    for (; *at == 'l' || *at == 'z' || *at == 't' || *at == 'j'; at++)
        directive.argument_size = *at == 'j' || at[-1] == 'l' ? sizeof(long long) : sizeof(long);
    directive.conversion = *at;
    *format = *at ? at + 1 : at;
    return directive;
}

static void repeat(Text *text, char byte, ptrdiff_t count)
{
    for (; count > 0; count--)
        text_add_byte(text, byte);
}

static void add_padded(Text *text, const Directive *directive, Slice prefix, ptrdiff_t zeros,
                       Slice body)
{
    const ptrdiff_t spaces = directive->width - (ptrdiff_t)(prefix.size + body.size) - zeros;
    repeat(text, ' ', directive->left ? 0 : spaces);
    text_add(text, prefix);
    repeat(text, '0', zeros);
    text_add(text, body);
    repeat(text, ' ', directive->left ? spaces : 0);
}

static void add_integer(Text *text, const Directive *directive, va_list *arguments)
{
    const char conversion = directive->conversion;
    const bool is_signed = conversion == 'd' || conversion == 'i';
    uint64_t value = directive->argument_size > sizeof(int) ? va_arg(*arguments, uint64_t)
                                                            : va_arg(*arguments, uint32_t);
    if (is_signed && directive->argument_size == sizeof(int))
        value = (uint64_t)(int32_t)value;
    const unsigned base = to_lower(conversion) == 'x' ? 16 : conversion == 'o' ? 8 : 10;

    Slice prefix = {&directive->sign, is_signed && directive->sign};
    if (is_signed && value > INT64_MAX) {
        prefix = S("-");
        value = -value;
    } else if (directive->alternate && value) {
        prefix = (Slice){conversion == 'X' ? "0X" : "0x", base / 8};
    }

    char storage[22];
    char *first = storage + sizeof storage;
    for (; value; value /= base) {
        const int digit = (int)(value % base);
        *--first = (char)(digit < 10 ? '0' + digit : (conversion == 'X' ? 'A' : 'a') + digit - 10);
    }
    const ptrdiff_t count = storage + sizeof storage - first;
    ptrdiff_t least = directive->precision < 0 ? 1 : directive->precision;
    if (directive->zeros && !directive->left && directive->precision < 0 &&
        directive->width > (ptrdiff_t)prefix.size)
        least = directive->width - (ptrdiff_t)prefix.size;
    add_padded(text, directive, prefix, least > count ? least - count : 0,
               (Slice){first, (size_t)count});
}

static void add_directive(Text *text, const Directive *directive, va_list *arguments)
{
    char byte = '%';
    Slice body = {&byte, 1};
    switch (directive->conversion) {
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X':
        add_integer(text, directive, arguments);
        return;
    case 's':
        body.data = va_arg(*arguments, const char *);
        body.data = body.data ? body.data : "(null)";
        body.size =
            strnlen(body.data, directive->precision < 0 ? INT32_MAX : (size_t)directive->precision);
        break;
    case 'c':
        byte = (char)va_arg(*arguments, int);
        break;
    case '%':
        break;
    default: /* The next arguments cannot be found. A test keeps such formats out of the source. */
        text->overflow = true;
    }
    add_padded(text, directive, NO_SLICE, 0, body);
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    if (text->size == text->capacity) {
        text->overflow = true;
        return;
    }
    Text added = {.data = text->data + text->size, .capacity = text->capacity - text->size - 1};
    va_list rest;
    va_copy(rest, arguments);
    while (*format && !added.overflow) {
        const char *const plain = format;
        while (*format && *format != '%')
            format++;
        text_add(&added, (Slice){plain, (size_t)(format - plain)});
        if (*format) {
            format++;
            const Directive directive = take_directive(&format, &rest);
            add_directive(&added, &directive, &rest);
        }
    }
    va_end(rest);
    added.data[added.size] = '\0';
    text->size += added.size;
    text->overflow |= added.overflow;
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}
