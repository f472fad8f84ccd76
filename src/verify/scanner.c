#include "verify/scanner.h"

#include "base/memory.h"

static uint64_t mix(uint64_t hash, int c) {
    return (hash ^ (uint64_t)(unsigned char)c) * 0x100000001B3U + 1;
}

static bool is_word_byte(char c) {
    return is_letter(c) || (unsigned char)c >= 0x80;
}

size_t dice_notation_length(const char *text) {
    const char *at = text + count_digits(text);
    if (lower_case(*at) != 'd' ||
        !(is_digit(at[1]) || is_one_of(at[1], "%{") || (at[1] == 'F' && !is_letter(at[2]))))
        return 0;
    for (;; at++) {
        const size_t faces = *at == '{' ? 1 + strspn(at + 1, DIGITS " ,:.-") : 0;
        if (faces > 0 && at[faces] == '}')
            at += faces;
        else if (!is_digit(*at) && !is_letter(*at) && !is_one_of(*at, "!%") &&
                 !(is_one_of(*at, "+-*") && (is_digit(at[1]) || at[1] == 'd')))
            break;
    }
    return (size_t)(at - text);
}

/* Dates, times and versions: three or more short numbers joined by one mark. */
static size_t date_length(const char *text) {
    const char *at = text + count_digits(text);
    const char mark = *at;
    if (at == text || at - text > 4 || !is_one_of(mark, "-/:."))
        return 0;
    unsigned parts = 1;
    for (; parts <= 3 && *at == mark && is_digit(at[1]); parts++) {
        const size_t digits = count_digits(at + 1);
        /* 2:1:0.03 is a row, and 1.234.567 a number. */
        if (mark == ':' ? digits != 2 : digits == 3 || digits > 4)
            return 0;
        at += 1 + digits;
    }
    if (mark == ':' && *at == '.')
        at += 1 + count_digits(at + 1);
    return parts == 3 ? (size_t)(at - text) : 0;
}

/* The digits in float64 are part of the word; those in sum12 are not. */
static size_t word_length(const char *text) {
    static const char *const types[] = {"float", "int", "uint", "utf", "f", "i", "u"};
    size_t length = 0;
    while (is_word_byte(text[length]) && is_letter(text[length]) == is_letter(text[0]))
        length++;
    for (size_t i = 0; i < COUNT_OF(types) && is_digit(text[length]); i++)
        if (length == strlen(types[i]) && dice_starts_with(text, types[i]))
            return length + count_digits(text + length);
    return length;
}

/* "way" and "ways" are one word, as are "is" and "are", and bars of letters of any length. */
static void add_word(struct token *token, const char *word, size_t length) {
    if (length == 3 && dice_starts_with(word, "are")) {
        word = "is";
        length = 2;
    }
    length -= length > 2 && word[length - 1] == 's';
    for (size_t i = 0; i < length; i++) {
        if (i == 0 || word[i] != word[i - 1]) {
            token->words = mix(token->words, lower_case(word[i]));
            token->gap = mix(token->gap, lower_case(word[i]));
        }
    }
    token->opens = false;
}

static void add_mark(struct token *token, struct scanner *scanner, char mark) {
    if (mark <= ' ' || is_one_of(mark, "\"'"))
        return;
    token->gap = mix(token->gap, mark);
    token->opens = is_one_of(mark, "([{");
    token->bracketed |= is_one_of(mark, "()[]{}");
    if (token->opens)
        scanner->depth++;
    else if (is_one_of(mark, ")]}") && scanner->depth > 0)
        scanner->depth--;
}

static bool scan_line(struct token *token, struct scanner *scanner, struct source *source) {
    const char *const start = dice_spool_at(source->spool, scanner->offset);
    const char *at = start;
    token->words = 0;
    token->starts_line = !scanner->mid_line;
    token->line = scanner->line;
    while (*at) {
        if (*at == ' ') {
            at++;
            continue;
        }
        const size_t date = date_length(at);
        if (date > 0) { /* rows may differ in their time stamps */
            at += date;
            continue;
        }
        size_t word = dice_notation_length(at);
        /* A dash that touches the number before it, or other dashes, is no sign. */
        const bool joins =
            is_one_of(*at, "+-.") && (at > start ? at[-1] == *at : scanner->mid_line);
        if (!word && !joins && dice_numeral_scan(&token->numeral, at, source->dialect)) {
            token->offset = scanner->offset + (uint64_t)(at - start);
            scanner->offset = token->offset + token->numeral.length;
            scanner->mid_line = true;
            if (token->numeral.too_large && !source->oversized_line)
                source->oversized_line = scanner->line + 1;
            return true;
        }
        word = word ? word : word_length(at);
        if (word)
            add_word(token, at, word);
        else
            add_mark(token, scanner, *at);
        at += word ? word : 1;
    }
    if (at == start && !scanner->mid_line) /* a stray bracket reaches no further than this */
        scanner->depth = 0;
    scanner->offset += (uint64_t)(at - start) + 1;
    scanner->line++;
    scanner->mid_line = false;
    token->enclosed = token->enclosed && scanner->depth > 0;
    return false;
}

bool dice_scan_in_line(struct token *token, struct scanner *scanner, struct source *source) {
    *token = (struct token){.start = *scanner, .enclosed = true};
    return scan_line(token, scanner, source);
}

bool dice_scan(struct token *token, struct scanner *scanner, struct source *source) {
    *token = (struct token){.start = *scanner, .enclosed = true};
    while (scanner->offset < source->spool->size && !source->spool->failed)
        if (scan_line(token, scanner, source))
            return true;
    return false;
}
