/* The budget. A request or a typed call has one, and each calculation within it is a scope that
 * counts against it while it is open. Scopes nest. */
#ifndef DICE_BASE_WORK_H
#define DICE_BASE_WORK_H

#include "base/cost.h"

struct work {
    dice_context *context;
    struct work *outer; /* or NULL */
    double outer_limit; /* on the seconds, before this scope lowered it */
    double repeats;     /* how often the current step will run */
    double held;        /* bytes that outlive the current step */
    double expected;    /* seconds, as far as is known */
    double foreseen;    /* the same, but not counting steps that are short beside what is spent */
    double most_memory; /* that a step has asked for */
    double spent;       /* estimated seconds; never measured, so that refusals are repeatable */
    double quota;       /* if above 0, work stops as cancelled at a step that would pass this */
    double unspent;     /* what such a stop has added to `spent`, to bring it past the quota */
    double reported_at, reported;
    uint64_t bits;   /* of relative precision that a kernel may round to; 0 for exact */
    double error;    /* every chance so far is within a factor of exp(error) of the true one */
    bool uneven;     /* some step has no number of equally likely throws */
    bool overflowed; /* dice_work_overflow() has been called */
};

/* Opens a scope that may do at most `allowance` seconds of work, which may be INFINITY. */
void dice_work_open(struct work *work, double allowance, dice_context *context);

/* Closes the innermost scope, and passes its work to the one outside, or to the request. */
void dice_work_close(struct work *work);

/* Tells the progress reports that at least so much is still to do. */
void dice_work_expect(struct work *work, double seconds);

/* Fails unless a step fits the limits, each time that it will run. */
bool dice_work_afford(struct work *work, double seconds, double memory);

/* Records work that was done. Fails if it was cancelled, or has run past the limit. */
bool dice_work_spend(struct work *work, double seconds);

/* Both, for a step that does not stop halfway. */
bool dice_work_charge(struct work *work, double seconds, double memory);

/* A probe runs the start of a job. It stops as cancelled at the first step that would take it past
 * so many seconds, and that step's estimate is then known. */
struct work dice_start_probe(struct work *work, double seconds);

/* Takes what that returned. Gives what the job has cost or, if it was stopped, the least that it is
 * likely to. */
struct cost dice_end_probe(const struct work *before, struct work *work);

static inline bool is_past_quota(const struct work *work) {
    return work->quota > 0 && work->spent > work->quota;
}

/* After a failure: whether that was only the quota's doing. */
static inline bool was_stopped(const struct work *work) {
    return is_past_quota(work) && work->context->status == DICE_CANCELLED;
}

/* Records that a result's weights are each within a factor of exp(error) of the true ones. Their
 * total is then too, so a chance may be off by twice that. The margin covers this addition. */
static inline void dice_work_round(struct work *work, double error) {
    if (error > 0)
        work->error = (work->error + 2 * error) * (1 + 0x1p-50);
}

/* Between these two, a part is made that is rolled so many times in a play, and its error counts
 * for each. The second takes what the first gave. It returns the part's own error. */
static inline double dice_start_repeated(struct work *work) {
    const double earlier = work->error;
    work->error = 0;
    return earlier;
}

static inline double dice_end_repeated(struct work *work, double earlier, double times) {
    const double own = work->error;
    work->error = earlier;
    dice_work_round(work, own * times / 2);
    return own;
}

/* Stops all rounding until the caller puts back the bits, which are returned. A result that is
 * rolled more than once in a play has to be made so; see docs/mathematics/rounding.md. */
static inline uint64_t dice_work_exactly(struct work *work) {
    const uint64_t bits = work->bits;
    work->bits = 0;
    return bits;
}

/* Reports an outcome past 64 bits. Always NULL. */
void *dice_work_overflow(struct work *work);

/* The repeats of a step within a loop of so many turns. They stay finite, since 0 may meet them. */
static inline double repeats_within(double repeats, size_t turns) {
    return fmin(repeats * (double)turns, 1e100);
}

#endif
