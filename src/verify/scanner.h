/* Splits the input into numbers, each with a summary of the text before it. */
#ifndef DICE_VERIFY_SCANNER_H
#define DICE_VERIFY_SCANNER_H

#include "verify/numeral.h"
#include "verify/spool.h"

struct source {
    struct spool *spool;
    struct dialect dialect;
    bool rows_only;      /* take no line for a list: one or two wide rows look just like lists */
    bool trusts_prompts; /* take what may be a prompt and a first row for just that */
    bool doubted_prompt; /* whether `trusts_prompts` would have mattered */
    uint64_t oversized_line; /* where a number beyond the limits was seen, or 0 */
};

/* A place in the input. Copy it to look ahead. {0} is the start. */
struct scanner {
    uint64_t offset;
    uint64_t line;  /* counted from 0 */
    uint64_t depth; /* of open brackets */
    bool mid_line;
};

struct token {
    struct numeral numeral;
    struct scanner start;  /* the text before it starts here */
    uint64_t offset, line; /* of the number itself */
    uint64_t words;        /* a hash of the words before it on its line; 0 for none */
    uint64_t gap;          /* a hash of all since the last number, but spaces and quotes */
    bool starts_line;
    bool enclosed;  /* a bracket was open at each line break since the last number */
    bool bracketed; /* there was a bracket since the last number */
    bool opens;     /* it comes straight after a bracket */
};

/* Moves past the next number. False at the end of the input. */
bool dice_scan(struct token *token, struct scanner *scanner, struct source *source);

/* As dice_scan(), but stops at the end of the line, where `token` describes the trailing text. */
bool dice_scan_in_line(struct token *token, struct scanner *scanner, struct source *source);

/* The length of the dice notation, such as 3d6+2, that starts at `text`; or 0. */
size_t dice_notation_length(const char *text);

#endif
