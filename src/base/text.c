#include "base/text.h"

#include <math.h>

#include "base/integer.h"
#include "base/memory.h"

void dice_text_grow(struct text *text, size_t extra) {
    text->capacity = max_size(text->length + extra + 32, 2 * text->capacity);
    text->data = dice_resize(text->data, text->capacity, 1);
}

void dice_text_repeat(struct text *text, char c, size_t count) {
    memset(text_room(text, count), c, count);
    text->length += count;
}

static void put_unsigned(struct text *text, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    /* Each division waits for the last, so they go two digits at a time. */
    for (; value >= 100; value /= 100) {
        const unsigned pair = (unsigned)(value % 100);
        digits[--start] = (char)('0' + pair % 10);
        digits[--start] = (char)('0' + pair / 10);
    }
    digits[--start] = (char)('0' + value % 10);
    if (value >= 10)
        digits[--start] = (char)('0' + value / 10);
    text_append(text, digits + start, sizeof digits - start);
}

void dice_text_int(struct text *text, int64_t value) {
    if (value < 0)
        text_char(text, '-');
    put_unsigned(text, magnitude(value));
}

void dice_text_mpz(struct text *text, const mpz_t value) {
    if (mpz_fits_ulong_p(value)) {
        put_unsigned(text, get_u64(value));
        return;
    }
    char *digits = text_room(text, mpz_sizeinbase(value, 10) + 2);
    text->length += strlen(mpz_get_str(digits, 10, value));
}

void dice_text_vprintf(struct text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char short_text[128] = "";
    const int measured = vsnprintf(short_text, sizeof short_text, format, arguments);
    const size_t length = measured > 0 ? (size_t)measured : 0;
    char *room = text_room(text, length);
    if (length < sizeof short_text)
        memcpy(room, short_text, length + 1);
    else
        (void)vsnprintf(room, length + 1, format, again);
    text->length += length;
    va_end(again);
}

void dice_text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dice_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void dice_text_double(struct text *text, double value, int places) {
    int64_t unit = 1;
    for (int i = 0; i < places; i++)
        unit *= 10;
    const int64_t scaled = llround(fabs(value) * (double)unit);
    if (value < 0 && scaled > 0)
        text_char(text, '-');
    dice_text_int(text, scaled / unit);
    if (scaled % unit == 0)
        return;
    dice_text_printf(text, ".%0*lld", places, (long long)(scaled % unit));
    while (text->data[text->length - 1] == '0')
        text->length--;
}

const char *dice_text_string(struct text *text) {
    *text_room(text, 0) = '\0';
    return text->data;
}

char *dice_text_release(struct text *text) {
    dice_text_string(text);
    char *string = text->data;
    *text = (struct text){0};
    return string;
}

void dice_text_free(struct text *text) {
    dice_free(text->data);
    *text = (struct text){0};
}

bool dice_starts_with(const char *string, const char *prefix) {
    for (; *prefix; string++, prefix++)
        if (lower_case(*string) != *prefix)
            return false;
    return true;
}
