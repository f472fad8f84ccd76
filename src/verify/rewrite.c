#include "verify/rewrite.h"

#include "base/memory.h"
#include "verify/numeral.h"

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t");
}

static size_t integer_length(const char *at) {
    const size_t sign = *at == '-';
    const size_t digits = count_digits(at + sign);
    return digits > 0 ? sign + digits : 0;
}

struct span {
    const char *start;
    size_t length;
};

/* Reads x, x^3, x**3 or x^{3}, if one is there. */
static const char *read_power(struct span *power, const char *at) {
    if (!is_letter(at[0]) || is_letter(at[1]))
        return at;
    *power = (struct span){"1", 1};
    const char *exponent = at[1] == '^' ? at + 2 : at[1] == '*' && at[2] == '*' ? at + 3 : NULL;
    if (!exponent)
        return at + 1;
    const bool braced = is_one_of(*exponent, "{(");
    *power = (struct span){exponent + braced, integer_length(exponent + braced)};
    const char *end = power->start + power->length;
    return end + (braced && is_one_of(*end, "})"));
}

/* Appends a term such as 5*x^6/36 as the pair (6, 5/36). NULL if there is none. */
static const char *put_term(struct text *out, const char *start, bool negative) {
    struct numeral numeral;
    struct span coefficient = {"1", 1}, power = {"0", 1};
    const bool bracketed = *start == '(';
    const char *at = start + bracketed;
    if (is_digit(*at) && dice_numeral_scan(&numeral, at, (struct dialect){'.', 0})) {
        coefficient = (struct span){at, numeral.length};
        at += numeral.length;
        at = skip_spaces(at + (bracketed && *at == ')'));
        at = skip_spaces(at + (*at == '*'));
    }
    at = read_power(&power, at);
    if (at == start + bracketed || power.length == 0)
        return NULL;
    text_char(out, '(');
    text_append(out, power.start, power.length);
    text_put(out, negative ? ", -" : ", ");
    text_append(out, coefficient.start, coefficient.length);
    const size_t divisor = *at == '/' ? 1 + count_digits(at + 1) : 0;
    text_append(out, at, divisor);
    text_put(out, "), ");
    return skip_spaces(at + divisor);
}

static bool put_polynomial(struct text *out, const char *line) {
    if (!strchr(line, '+') || !(strchr(line, '^') || strstr(line, "**")))
        return false;
    const size_t before = out->length;
    const char *equals = strrchr(line, '=');
    const char *at = equals ? equals + 1 : line;
    at += strspn(at, " \t$");
    text_char(out, '[');
    size_t terms = 0;
    for (bool negative = false; (at = put_term(out, at, negative)) != NULL;) {
        terms++;
        if (!is_one_of(*at, "+-"))
            break;
        negative = *at == '-';
        at = skip_spaces(at + 1);
    }
    text_char(out, ']');
    if (at && terms >= 2 && at[strspn(at, " \t;$")] == '\0')
        return true;
    out->length = before;
    return false;
}

/* Appends a fraction that is spelled as a call. NULL if there is none. */
static const char *put_fraction(struct text *out, const char *at) {
    static const struct {
        const char *open, *middle;
        char close;
    } forms[] = {{"\\frac{", "}{", '}'},  {"\\dfrac{", "}{", '}'}, {"\\tfrac{", "}{", '}'},
                 {"Fraction(", ",", ')'}, {"Rational(", ",", ')'}, {"mpq(", ",", ')'}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strncmp(at, forms[i].open, strlen(forms[i].open)) != 0)
            continue;
        const char *top = at + strlen(forms[i].open);
        const size_t top_length = integer_length(top), middle = strlen(forms[i].middle);
        if (top_length == 0 || strncmp(top + top_length, forms[i].middle, middle) != 0)
            return NULL;
        const char *bottom = skip_spaces(top + top_length + middle);
        const size_t bottom_length = integer_length(bottom);
        if (bottom_length == 0 || bottom[bottom_length] != forms[i].close)
            return NULL;
        text_append(out, top, top_length);
        text_char(out, '/');
        text_append(out, bottom, bottom_length);
        return bottom + bottom_length + 1;
    }
    return NULL;
}

/* Appends a quoted number, such as "1,540", with its commas marked. NULL if there is none. */
static const char *put_quoted_number(struct text *out, const char *at) {
    if (*at != '"' || !is_digit(at[1 + (at[1] == '-')]))
        return NULL;
    const char *end = at + 1 + strspn(at + 1, DIGITS ",./eE+-% ");
    if (*end != '"')
        return NULL;
    for (; at <= end; at++)
        text_char(out, (char)(*at == ',' && is_digit(at[1]) ? QUOTED_COMMA : *at));
    return at;
}

/* Undoes the escapes of LaTeX and Markdown that dice notation needs. NULL if there is none. */
static const char *put_unescaped(struct text *out, const char *at) {
    static const char *const escapes[][2] = {
        {"\\textless{}", "<"}, {"\\textgreater{}", ">"}, {"{*}", "*"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (strncmp(at, escapes[i][0], strlen(escapes[i][0])) == 0) {
            text_put(out, escapes[i][1]);
            return at + strlen(escapes[i][0]);
        }
    }
    if (at[0] != '\\' || !is_one_of(at[1], "%_#*{}<>!"))
        return NULL;
    text_char(out, at[1]);
    return at + 2;
}

/* R starts each line of a vector with the position of its first value: " [7] 0.1388 0.1111". */
static const char *after_vector_index(const char *line) {
    const char *at = skip_spaces(line);
    const size_t digits = *at == '[' ? count_digits(at + 1) : 0;
    if (digits == 0 || at[digits + 1] != ']' || at[digits + 2] != ' ')
        return NULL;
    at += digits + 2;
    return at[strspn(at, DIGITS " .e+-NaInf")] == '\0' ? at : NULL;
}

/* "Columns 9 through 11", "Columns 9 and 10:" or "Column 9": its first number, or NULL. */
static const char *block_heading(const char *line) {
    const char *at = skip_spaces(line);
    if (!dice_starts_with(at, "column"))
        return NULL;
    at += strlen("column");
    const char *first = skip_spaces(at + (*at == 's'));
    at = skip_spaces(first + count_digits(first));
    if (dice_starts_with(at, "through ") || dice_starts_with(at, "and ")) {
        at = skip_spaces(strchr(at, ' '));
        at += count_digits(at);
    }
    return is_digit(*first) && *skip_spaces(at + (*at == ':')) == '\0' ? first : NULL;
}

/* LINE_PLAIN if the line is no part of MATLAB's blocks. Only their values are appended. */
static enum line_kind put_block_line(struct text *out, const char *line, enum line_kind previous) {
    const char *heading = block_heading(line);
    const bool blank = *skip_spaces(line) == '\0';
    if (heading && dice_starts_with(heading, "1 "))
        return LINE_STARTS_BLOCKS;
    if (previous == LINE_AFTER_BLOCK)
        return heading ? LINE_BEFORE_BLOCK : blank ? LINE_AFTER_BLOCK : LINE_PLAIN;
    if (previous != LINE_STARTS_BLOCKS && previous != LINE_BEFORE_BLOCK)
        return LINE_PLAIN;
    text_char(out, ' ');
    text_put(out, line);
    return blank ? LINE_BEFORE_BLOCK : LINE_AFTER_BLOCK;
}

enum line_kind dice_rewrite_line(struct text *out, const char *line, enum line_kind previous) {
    const enum line_kind block = put_block_line(out, line, previous);
    if (block != LINE_PLAIN)
        return block;
    const char *values = after_vector_index(line);
    if (values && dice_starts_with(skip_spaces(line), "[1]")) {
        const char *second = strchr(skip_spaces(values), ' ');
        if (second && *skip_spaces(second)) {
            text_put(out, values);
            return LINE_STARTS_VECTOR;
        }
    } else if (values && (previous == LINE_STARTS_VECTOR || previous == LINE_CONTINUES_VECTOR)) {
        text_put(out, values);
        return LINE_CONTINUES_VECTOR;
    }
    if (put_polynomial(out, line))
        return LINE_PLAIN;
    while (*line) {
        const size_t plain = strcspn(line, "\\{FRm\"");
        text_append(out, line, plain);
        line += plain;
        const char *end = *line == '"' ? put_quoted_number(out, line) : put_fraction(out, line);
        end = end ? end : put_unescaped(out, line);
        if (end)
            line = end;
        else if (*line)
            text_char(out, *line++);
    }
    return LINE_PLAIN;
}
