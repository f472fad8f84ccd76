#include "format/escape.h"

#include "base/utf8.h"

/* A spreadsheet runs a cell that starts with one of these, unless it is just a number. */
static bool could_be_formula(const char *string) {
    while (*string == ' ')
        string++;
    return is_one_of(*string, "=+-@") && string[1 + strspn(string + 1, "0123456789.")] != '\0';
}

static void put_cell(struct text *out, const char *string, bool csv) {
    const bool quoted = csv && strpbrk(string, ",\";");
    if (quoted)
        text_char(out, '"');
    /* In tab-separated text, a leading quote would be taken off to reveal a formula. */
    if (could_be_formula(string) || (!csv && *string == '"'))
        text_char(out, '\'');
    for (const char *quote = NULL; quoted && (quote = strchr(string, '"')); string = quote + 1) {
        text_append(out, string, (size_t)(quote - string));
        text_put(out, "\"\"");
    }
    text_put(out, string);
    if (quoted)
        text_char(out, '"');
}

static void put_backslashed(struct text *out, const char *string, const char *special) {
    for (; *string; string++) {
        if (is_one_of(*string, special))
            text_char(out, '\\');
        text_char(out, *string);
    }
}

static void put_xml(struct text *out, const char *string) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (; *string; string++) {
        if (is_one_of(*string, special))
            text_put(out, entities[strchr(special, *string) - special]);
        else
            text_char(out, *string);
    }
}

/* Latin-1's letters, but for eth and thorn. */
bool dice_latex_has_glyph(uint32_t code) {
    return code < 0x80 ||
           (code >= 0xC0 && code <= 0xFF && (code | 0x20) != 0xF0 && (code | 0x20) != 0xFE);
}

static void put_latex(struct text *out, const char *string) {
    static const char named[] = "\\~^<>|\"[]*`";
    static const char *const names[] = {"\\textbackslash{}",
                                        "\\textasciitilde{}",
                                        "\\textasciicircum{}",
                                        "\\textless{}",
                                        "\\textgreater{}",
                                        "\\textbar{}",
                                        "{''}",
                                        "{[}",
                                        "{]}",
                                        "{*}",
                                        "{`}"};
    while (*string) {
        const uint32_t code = dice_utf8_next(&string);
        if (!dice_latex_has_glyph(code))
            dice_text_printf(out, "{[U+%04X]}", (unsigned)code);
        else if (code < 0x80 && is_one_of((int)code, named))
            text_put(out, names[strchr(named, (int)code) - named]);
        else if (code < 0x80 && is_one_of((int)code, "#$%&_{}"))
            dice_text_printf(out, "\\%c", (int)code);
        else
            dice_utf8_put(out, code);
    }
}

bool dice_is_plain_cell(const char *string) {
    for (const char *c = string; *c; c++)
        if (*c < ' ' || *c > '~')
            return false;
    return *string != '"' && !could_be_formula(string);
}

void dice_escape(struct text *out, const char *string, dice_format format) {
    struct text printable = {0};
    dice_utf8_put_printable(&printable, string);
    string = dice_text_string(&printable);
    switch (format) {
    case DICE_FORMAT_JSON:
        text_char(out, '"');
        put_backslashed(out, string, "\"\\");
        text_char(out, '"');
        break;
    case DICE_FORMAT_MARKDOWN:
        put_backslashed(out, string, "\\`*_[]<>|&~$");
        break;
    case DICE_FORMAT_LATEX:
        put_latex(out, string);
        break;
    case DICE_FORMAT_SVG:
        put_xml(out, string);
        break;
    default:
        put_cell(out, string, format == DICE_FORMAT_CSV);
    }
    dice_text_free(&printable);
}
