/* The cleaned input, kept so that it can be read several times in constant memory.
 * Each line ends with a zero byte. */
#ifndef DICE_VERIFY_SPOOL_H
#define DICE_VERIFY_SPOOL_H

#include "base/context.h"

/* {0} is an empty spool. */
struct spool {
    struct text window; /* everything, or else a part of the file that ends with a line */
    uint64_t window_start;
    uint64_t size;
    FILE *file;
    bool failed;     /* reading the file back */
    bool has_commas; /* between digits */
    bool has_quoted_commas;
    bool has_triples; /* a digit, another mark and exactly three digits */
};

bool dice_spool_write(struct spool *spool, const char *bytes, size_t length, dice_context *context);

/* The text from `offset` to the end of its line, valid until the next call. */
const char *dice_spool_at(struct spool *spool, uint64_t offset);
void dice_spool_free(struct spool *spool);

#endif
