#include "notation/scanner.h"

void dice_parser_error(struct parser *parser, dice_status status, const char *at,
                       const char *format, ...) {
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    dice_text_vprintf(&message, format, arguments);
    va_end(arguments);
    dice_set_error(parser->context, status, "%s", dice_text_string(&message));
    dice_text_free(&message);
    dice_tree_point(parser->tree, at, parser->context);
}

size_t dice_name_length(const char *at) {
    size_t length = 0;
    while (is_letter(at[length]) || at[length] == '_' || (length > 0 && is_digit(at[length])))
        length++;
    return length;
}

bool dice_take(struct parser *parser, const char *text) {
    if (!dice_starts_with(parser->at, text))
        return false;
    parser->at += strlen(text);
    return true;
}

bool dice_take_symbol(struct parser *parser, const char *symbol) {
    skip_spaces(parser);
    return dice_take(parser, symbol);
}

bool dice_take_word(struct parser *parser, const char *word) {
    skip_spaces(parser);
    return dice_starts_with(parser->at, word) && dice_name_length(parser->at) == strlen(word) &&
           dice_take(parser, word);
}

bool dice_take_comparison(enum operation *comparison, struct parser *parser) {
    static const struct {
        const char *symbol;
        enum operation comparison;
    } forms[] = {{"==", OP_EQUAL}, {"<=", OP_AT_MOST}, {">=", OP_AT_LEAST},
                 {"=", OP_EQUAL},  {"<", OP_LESS},     {">", OP_GREATER}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (dice_take(parser, forms[i].symbol)) {
            *comparison = forms[i].comparison;
            return true;
        }
    }
    return false;
}

bool dice_expect(struct parser *parser, const char *text) {
    if (is_letter(*text) ? dice_take_word(parser, text) : dice_take_symbol(parser, text))
        return true;
    return REJECT(parser, parser->at, "expected '%s' here", text);
}

static bool at_variable(const struct parser *parser, const char *at) {
    const size_t length = dice_name_length(at);
    return parser->variable && length > 0 && length == strlen(parser->variable) &&
           memcmp(at, parser->variable, length) == 0;
}

bool dice_at_constant(const struct parser *parser, bool signed_too) {
    const char *at = parser->at;
    return *at == '(' || is_digit(at[signed_too && *at == '-']) || at_variable(parser, at);
}

static bool scan_integer(int64_t *value, struct parser *parser) {
    const char *start = parser->at;
    if (at_variable(parser, start)) {
        parser->at += strlen(parser->variable);
        *value = parser->value;
        return true;
    }
    const bool negative = dice_take(parser, "-");
    if (!is_digit(*parser->at))
        return REJECT(parser, start, "expected a whole number here");
    bool fits = true;
    for (*value = 0; is_digit(*parser->at); parser->at++) {
        const int digit = *parser->at - '0';
        fits = fits && !__builtin_mul_overflow(*value, 10, value) &&
               !__builtin_add_overflow(*value, negative ? -digit : digit, value);
    }
    if (parser->at[0] == '.' && is_digit(parser->at[1]))
        return REJECT(parser, start, "outcomes are whole numbers; for X*1.5, write X*3/2");
    if (fits)
        return true;
    if (negative || !is_one_of(*parser->at, "dDwW#"))
        return REJECT(parser, start, "this number does not fit in 64 bits; use a smaller one");
    dice_parser_error(parser, DICE_OVER_LIMIT, start,
                      "that many dice cannot be counted in 64 bits; use fewer");
    return false;
}

bool dice_scan_constant(int64_t *value, struct parser *parser) {
    if (!dice_take(parser, "("))
        return scan_integer(value, parser);
    skip_spaces(parser);
    return scan_integer(value, parser) && dice_expect(parser, ")");
}
