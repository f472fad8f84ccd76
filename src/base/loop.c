#include "base/loop.h"

#include "base/integer.h"

struct loop dice_start_loop(size_t count, struct usage usage) {
    const size_t block = count / MOST_BLOCKS + 1;
    return (struct loop){.count = count,
                         .block = block,
                         .blocks = count / block,
                         .start = usage,
                         .last = usage,
                         .next_check = SAMPLE_SECONDS,
                         .next_mark = block};
}

/* A permutation of the numbers below `count` that leaves 0 in place. Each round permutes those of
 * as many bits, and is repeated until the number is in range. */
static size_t shuffled(size_t number, size_t count) {
    const unsigned bits = bit_length(count - 1);
    const size_t mask = ((size_t)1 << bits) - 1;
    do {
        for (int round = 0; round < 3; round++) {
            number = number * 0x9E35 & mask;
            number ^= number >> (bits / 2 + 1);
        }
    } while (number >= count);
    return number;
}

size_t dice_turn_of(const struct loop *loop) {
    const size_t block = loop->done / loop->block;
    if (block >= loop->blocks)
        return loop->done;
    return (loop->blocks / 2 + shuffled(block, loop->blocks)) % loop->blocks * loop->block +
           loop->done % loop->block;
}

/* One turn may be a rare, costly one, so the costliest is left out. */
static double seconds_ahead(struct loop *loop) {
    const double usual = loop->last.seconds - loop->start.seconds - loop->costliest;
    if (usual < loop->next_check)
        return 0;
    loop->next_check = 2 * usual;
    return usual / (double)loop->done * (double)(loop->count - loop->done);
}

/* The rate at which random turns find new results is a mixture of exponentials, so it falls ever
 * more slowly. If it went on falling as it has from the first half of the turns to the second,
 * there would be fewer results than there will be. */
static double bytes_ahead(struct loop *loop) {
    if (loop->done < loop->next_mark)
        return 0;
    const double earlier = loop->marked_bytes;
    loop->marked_bytes = loop->last.bytes - loop->start.bytes;
    loop->next_mark = 2 * loop->done;
    const double later = fmin(earlier, loop->marked_bytes - earlier);
    if (later < SAMPLE_BYTES)
        return 0;
    const double half = (double)loop->done / 2;
    /* `overlaps` blocks of the second half brought nothing new. By chance that may be too few. */
    const double blocks = half / (double)loop->block;
    const double overlaps = (1 - later / earlier) * blocks;
    const double ratio = fmax(0, 1 - (overlaps + OVERLAP_DEVIATIONS * sqrt(overlaps + 1)) / blocks);
    const double halves = (double)(loop->count - loop->done) / half;
    return WITHOUT_REPLACEMENT * later * ratio * (1 - pow(ratio, halves)) / (1 - ratio);
}

bool dice_end_turn(struct loop *loop, struct usage usage, struct work *work) {
    loop->costliest = fmax(loop->costliest, usage.seconds - loop->last.seconds);
    loop->last = usage;
    loop->done++;
    const double seconds = seconds_ahead(loop);
    const double bytes = bytes_ahead(loop);
    return (seconds == 0 && bytes == 0) || dice_work_afford(work, seconds, bytes);
}
