/* The parser's state, and the reading of single words and numbers. */
#ifndef DICE_NOTATION_SCANNER_H
#define DICE_NOTATION_SCANNER_H

#include "notation/tree.h"

struct parser {
    struct tree *tree;
    dice_context *context;
    const char *at;
    unsigned depth;

    const char *variable; /* stands for `value`; or NULL */
    int64_t value;
    struct node *lets[MAX_NESTING + 1]; /* in scope, the outermost first */
    unsigned let_count;

    const char *slashes[2]; /* the first two since the innermost rounding function began */
};

/* Records an error with a caret. */
PRINTF_LIKE(4, 5)
void dice_parser_error(struct parser *parser, dice_status status, const char *at,
                       const char *format, ...);

/* False and NULL. Macros, so that static analysis sees the values. */
#define REJECT(parser, ...) (dice_parser_error(parser, DICE_BAD_INPUT, __VA_ARGS__), false)
#define NO_NODE(parser, ...) (dice_parser_error(parser, DICE_BAD_INPUT, __VA_ARGS__), NULL)

static inline void skip_spaces(struct parser *parser) {
    while (*parser->at == ' ')
        parser->at++;
}

/* The length of the name that starts here; 0 if none does. */
size_t dice_name_length(const char *at);

/* Each moves past its text, in either case, if that comes next. Only the first two skip spaces. */
bool dice_take_symbol(struct parser *parser, const char *symbol);
bool dice_take_word(struct parser *parser, const char *word);
bool dice_take(struct parser *parser, const char *text);
bool dice_take_comparison(enum operation *comparison, struct parser *parser);

/* Fails unless the symbol or word comes next. */
bool dice_expect(struct parser *parser, const char *text);

/* An integer with an optional minus, or the --for variable, or either in brackets. */
bool dice_scan_constant(int64_t *value, struct parser *parser);
bool dice_at_constant(const struct parser *parser, bool signed_too);

bool dice_parse_faces(struct node *dice, struct parser *parser);

/* Reads the modifiers after dice, a group or a pool, whose text began at `start`. */
bool dice_parse_modifiers(struct node *node, const char *start, struct parser *parser);

#endif
