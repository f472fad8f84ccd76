#include "base/work.h"

#include <assert.h>

/* From here on a figure would only be absurd, so the message gives none. */
#define UNTOLD_BYTES 1e18

/* The step that stops a probe counts in full, up to so many seconds. */
#define LONGEST_PROBED_STEP 1e4

void dice_work_open(struct work *work, double allowance, dice_context *context) {
    *work = (struct work){.context = context,
                          .outer = context->work,
                          .outer_limit = context->limits.seconds,
                          .repeats = 1};
    context->limits.seconds = fmin(work->outer_limit, dice_used(context).seconds + allowance);
    context->work = work;
}

void dice_work_close(struct work *work) {
    dice_context *context = work->context;
    assert(context->work == work);
    context->work = work->outer;
    context->limits.seconds = work->outer_limit;
    if (work->outer)
        work->outer->spent += work->spent;
    else if (context->calls > 0)
        context->used.seconds += work->spent;
}

struct cost dice_used(const dice_context *context) {
    struct cost used = context->used;
    for (const struct work *work = context->work; work; work = work->outer)
        used = cost_sum(used, (struct cost){work->spent, work->held, 0});
    return used;
}

static bool within_budget(struct work *work, double seconds, double memory) {
    const struct cost cost = {seconds, memory < UNTOLD_BYTES ? memory : INFINITY, 0};
    return dice_afford(cost, "this roll", "use fewer or smaller dice", work->context);
}

void dice_work_expect(struct work *work, double seconds) {
    work->expected = fmax(work->expected, work->spent + seconds);
    if (seconds > FORESIGHT_SHARE * work->spent)
        work->foreseen = fmax(work->foreseen, work->spent + seconds);
}

bool dice_work_afford(struct work *work, double seconds, double memory) {
    /* Earlier runs of this step are already in `spent`, so they must not count twice. */
    const double ahead = fmax(seconds, seconds * work->repeats - work->spent);
    dice_work_expect(work, ahead);
    work->most_memory = fmax(work->most_memory, memory);
    if (work->quota > 0 && (work->spent + seconds > work->quota ||
                            !dice_within_limits((struct cost){ahead, memory, 0}, work->context))) {
        const double stop = fmax(work->spent + fmin(seconds, LONGEST_PROBED_STEP),
                                 nextafter(work->quota, INFINITY));
        work->unspent += stop - work->spent;
        work->spent = stop;
        return FAIL(work->context, DICE_CANCELLED, "cancelled");
    }
    return within_budget(work, ahead, memory);
}

bool dice_work_spend(struct work *work, double seconds) {
    work->spent += seconds;
    if (is_past_quota(work))
        return FAIL(work->context, DICE_CANCELLED, "cancelled");
    if (work->spent - work->reported_at < REPORT_SECONDS)
        return true;
    work->reported_at = work->spent;
    const double done = work->spent > (1 + FORESIGHT_SHARE) * work->foreseen + LONG_STEP_SECONDS
                            ? 0
                            : work->spent / fmax(work->expected, work->spent + LONG_STEP_SECONDS);
    if (done > work->reported || done < (1 - FORESIGHT_SHARE) * work->reported)
        work->reported = done;
    return within_budget(work, 0, 0) && dice_advance(work->context, work->reported);
}

bool dice_work_charge(struct work *work, double seconds, double memory) {
    return dice_work_afford(work, seconds, memory) && dice_afford_step(seconds, work->context) &&
           dice_work_spend(work, seconds);
}

struct work dice_start_probe(struct work *work, double seconds) {
    const struct work before = *work;
    work->quota = work->spent + seconds;
    work->expected = work->spent;
    work->most_memory = work->unspent = 0;
    work->repeats = 1;
    return before;
}

struct cost dice_end_probe(const struct work *before, struct work *work) {
    const bool stopped = is_past_quota(work);
    const double spent = work->spent - before->spent;
    /* A loop's first branch may overstate the others. */
    const struct cost cost = {stopped ? fmax(spent, (work->expected - before->spent) / 2) : spent,
                              work->most_memory / 2, 0};
    work->spent -= work->unspent;
    work->unspent = before->unspent;
    work->quota = before->quota;
    work->expected = before->expected;
    work->foreseen = before->foreseen;
    work->most_memory = before->most_memory;
    work->repeats = before->repeats;
    work->bits = before->bits;
    work->error = stopped ? before->error : work->error;
    return cost;
}

void *dice_work_overflow(struct work *work) {
    work->overflowed = true;
    dice_set_error(work->context, DICE_BAD_INPUT,
                   "an outcome does not fit in 64 bits; use smaller numbers");
    return NULL;
}
