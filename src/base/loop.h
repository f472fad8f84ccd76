/* A loop whose turns may come in any order. It takes them in a shuffled one, so that the first are
 * a fair sample, and fails early if the rest will pass a limit. */
#ifndef DICE_BASE_LOOP_H
#define DICE_BASE_LOOP_H

#include "base/work.h"

/* What a loop's caller has used so far. The bytes are those of results that it gathers, and that
 * take no more room when they come again. */
struct usage {
    double seconds, bytes;
};

struct loop {
    size_t count, done;
    size_t block, blocks; /* neighbouring turns lie together in memory, so blocks are shuffled */
    struct usage start, last;
    double costliest, next_check; /* in seconds */
    size_t next_mark;             /* the turn after which the growth is next projected */
    double marked_bytes;          /* gathered in half as many */
};

struct loop dice_start_loop(size_t count, struct usage usage);

/* The number of the present turn. The middle one comes first. */
size_t dice_turn_of(const struct loop *loop);

/* Goes on to the next. */
bool dice_end_turn(struct loop *loop, struct usage usage, struct work *work);

#endif
