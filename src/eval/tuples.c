/* A tuple of numbers is packed as the digits of one number, in radices so large that no sum
 * carries. Sums of tuples are then sums of numbers. */
#include "eval/parts.h"

enum { MOST_PACKED_PARTS = 32 };

/* For each part, its least value and how far above that it goes. */
struct part_ranges {
    size_t parts;
    int64_t low[MOST_PACKED_PARTS];
    uint64_t span[MOST_PACKED_PARTS];
};

static struct list parts_at(const struct pmf *pmf, size_t row, const struct evaluator *evaluator) {
    return items_of(&evaluator->store, dice_pmf_value(pmf, row, evaluator));
}

/* Of sign * the outcomes. False unless they are all tuples of one length, of numbers. */
static bool measure(struct part_ranges *ranges, const struct pmf *pmf, int64_t sign,
                    const struct evaluator *evaluator) {
    int64_t high[MOST_PACKED_PARTS] = {0};
    *ranges = (struct part_ranges){0};
    for (size_t row = 0; row < pmf->dist->length; row++) {
        if (dice_pmf_value(pmf, row, evaluator).kind != VALUE_TUPLE)
            return false;
        const struct list parts = parts_at(pmf, row, evaluator);
        if (parts.length > MOST_PACKED_PARTS || (row > 0 && parts.length != ranges->parts))
            return false;
        ranges->parts = parts.length;
        for (size_t i = 0; i < parts.length; i++) {
            const struct value part = parts.items[i].value;
            if (part.kind != VALUE_INTEGER || part.id == INT64_MIN)
                return false;
            if (row == 0 || sign * part.id < ranges->low[i])
                ranges->low[i] = sign * part.id;
            if (row == 0 || sign * part.id > high[i])
                high[i] = sign * part.id;
            ranges->span[i] = distance(ranges->low[i], high[i]);
        }
    }
    return true;
}

/* Whether every tuple within the ranges, and its packed form, fit in 64 bits. */
static bool can_pack(const struct part_ranges *ranges) {
    int64_t numbers = 1;
    for (size_t i = 0; i < ranges->parts; i++) {
        int64_t high = 0;
        if (ranges->span[i] >= INT64_MAX ||
            __builtin_add_overflow(ranges->low[i], (int64_t)ranges->span[i], &high) ||
            __builtin_mul_overflow(numbers, (int64_t)ranges->span[i] + 1, &numbers))
            return false;
    }
    return true;
}

static struct dist *pack(const struct pmf *pmf, int64_t sign, const struct part_ranges *own,
                         const struct part_ranges *sum, const struct evaluator *evaluator) {
    struct tally tally = {0};
    for (size_t row = 0; row < pmf->dist->length; row++) {
        const struct list parts = parts_at(pmf, row, evaluator);
        uint64_t packed = 0;
        for (size_t i = 0; i < parts.length; i++)
            packed =
                packed * (sum->span[i] + 1) + distance(own->low[i], sign * parts.items[i].value.id);
        mpz_set(dice_tally_at(&tally, (int64_t)packed), pmf->dist->weights[row]);
    }
    return dice_tally_finish(&tally);
}

/* Takes over `packed`, which may be NULL. */
static struct pmf *unpack(struct dist *packed, const struct part_ranges *sum,
                          struct evaluator *evaluator) {
    if (!packed)
        return NULL;
    const double rows = (double)packed->length;
    const double parts = (double)sum->parts;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    bool ok = dice_work_charge(&evaluator->work, rows * (LIST_SECONDS + parts * ITEM_SECONDS),
                               2 * dist_bytes(packed) +
                                   rows * (LIST_BYTES + parts * sizeof(struct item)));
    for (size_t row = 0; ok && row < packed->length; row++) {
        struct item items[MOST_PACKED_PARTS];
        uint64_t rest = (uint64_t)packed->outcomes[row];
        for (size_t i = sum->parts; i-- > 0; rest /= sum->span[i] + 1)
            items[i] =
                (struct item){integer_value(offset_by(sum->low[i], rest % (sum->span[i] + 1))), 1};
        ok = dice_mixture_add_value(&mixture, packed->weights[row],
                                    tuple_value(&evaluator->store, items, sum->parts), evaluator);
    }
    dice_dist_free(packed);
    return dice_mixture_finish(&mixture, ok, evaluator);
}

enum attempt dice_tuples_add(struct pmf **sum, const struct pmf *a, enum operation op,
                             const struct pmf *b, struct evaluator *evaluator) {
    const int64_t sign = op == OP_SUBTRACT ? -1 : 1;
    struct part_ranges left, right;
    if (!measure(&left, a, 1, evaluator) || !measure(&right, b, sign, evaluator) ||
        left.parts != right.parts)
        return ATTEMPT_UNSUITED;
    struct part_ranges both = {.parts = left.parts};
    for (size_t i = 0; i < both.parts; i++)
        if (__builtin_add_overflow(left.low[i], right.low[i], &both.low[i]) ||
            __builtin_add_overflow(left.span[i], right.span[i], &both.span[i]))
            return ATTEMPT_UNSUITED;
    if (!can_pack(&both))
        return ATTEMPT_UNSUITED;
    struct dist *first = pack(a, 1, &left, &both, evaluator);
    struct dist *second = pack(b, sign, &right, &both, evaluator);
    *sum =
        unpack(replacing(first, replacing(second, dice_dist_add(first, second, &evaluator->work))),
               &both, evaluator);
    return done_if(*sum);
}

enum attempt dice_tuples_repeat(struct pmf **sum, const struct pmf *die, uint64_t count,
                                struct evaluator *evaluator) {
    struct part_ranges one;
    if (!measure(&one, die, 1, evaluator))
        return ATTEMPT_UNSUITED;
    struct part_ranges all = {.parts = one.parts};
    for (size_t i = 0; i < all.parts; i++)
        if (__builtin_mul_overflow(one.low[i], (int64_t)count, &all.low[i]) ||
            __builtin_mul_overflow(one.span[i], count, &all.span[i]))
            return ATTEMPT_UNSUITED;
    if (!can_pack(&all))
        return ATTEMPT_UNSUITED;
    struct dist *packed = pack(die, 1, &one, &all, evaluator);
    *sum = unpack(replacing(packed, dice_dist_power(packed, count, &evaluator->work)), &all,
                  evaluator);
    return done_if(*sum);
}
