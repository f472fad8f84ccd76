/* Arithmetic on independent pmf: by src/distribution for numbers, and otherwise value by value. */
#include "eval/lattice.h"
#include "eval/parts.h"
#include "eval/underflow.h"

struct pmf *dice_pmf_map(struct pmf *pmf, map_fn *function, const void *data,
                         struct evaluator *evaluator) {
    if (!pmf)
        return NULL;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    mixture.cut_bits = pmf->cut_bits;
    bool ok = true;
    for (size_t i = 0; ok && i < pmf->dist->length; i++) {
        struct value value;
        ok = function(&value, dice_pmf_value(pmf, i, evaluator), data, evaluator) &&
             dice_mixture_add_value(&mixture, pmf->dist->weights[i], value, evaluator);
    }
    struct pmf *result = dice_mixture_finish(&mixture, ok, evaluator);
    return succeeding(pmf, dice_pmf_keeping(result, pmf->kept, evaluator), evaluator);
}

/* Releases `a` and `b`, and gives their result the chance that both are kept. */
static struct pmf *from_both(struct pmf *result, struct pmf *a, struct pmf *b,
                             struct evaluator *evaluator) {
    if (result) {
        result->cut_bits = a->cut_bits + b->cut_bits;
        result = dice_pmf_keeping(dice_pmf_keeping(result, a->kept, evaluator), b->kept, evaluator);
    }
    dice_pmf_release(a, evaluator);
    dice_pmf_release(b, evaluator);
    return result;
}

struct pmf *dice_pmf_pairs(struct pmf *a, struct pmf *b, pair_fn *function, const void *data,
                           struct evaluator *evaluator) {
    if (!a || !b)
        return from_both(NULL, a, b, evaluator);
    const struct dist *left = a->dist;
    const struct dist *right = b->dist;
    const double each =
        BRANCH_SECONDS + LIST_SECONDS + addmul_seconds(bits_of(left->total), bits_of(right->total));
    bool ok =
        dice_work_afford(&evaluator->work, (double)left->length * (double)right->length * each, 0);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    mpz_t weight;
    mpz_init(weight);
    for (struct loop loop = dice_start_loop(left->length, dice_mixture_usage(&mixture, evaluator));
         ok && loop.done < loop.count;) {
        const size_t i = dice_turn_of(&loop);
        for (size_t j = 0; ok && j < right->length; j++) {
            struct value value;
            mpz_mul(weight, left->weights[i], right->weights[j]);
            ok = function(&value, dice_pmf_value(a, i, evaluator), dice_pmf_value(b, j, evaluator),
                          data, evaluator) &&
                 dice_mixture_add_value(&mixture, weight, value, evaluator);
        }
        ok = ok && dice_end_turn(&loop, dice_mixture_usage(&mixture, evaluator), &evaluator->work);
    }
    mpz_clear(weight);
    return from_both(dice_mixture_finish(&mixture, ok, evaluator), a, b, evaluator);
}

static bool operate(struct value *result, struct value a, struct value b, const void *data,
                    struct evaluator *evaluator) {
    const struct link *link = data;
    return dice_operate(result, a, link->op, b, link->at, evaluator);
}

/* Whether every result is a whole number within 64 bits, which the corners show. */
static bool stays_small(const struct dist *a, enum operation op, const struct dist *b) {
    if (op == OP_RATIO || op == OP_POWER)
        return false;
    if (is_division(op))
        return dist_min(a) > INT64_MIN;
    int64_t result = 0;
    for (int corner = 0; corner < 4; corner++)
        if (!dice_apply(&result, corner & 1 ? dist_min(a) : dist_max(a), op,
                        corner & 2 ? dist_min(b) : dist_max(b)))
            return false;
    return true;
}

/* A sum or a difference of any numbers, as one of their indices on lattices with the same step. */
static enum attempt add_on_lattice(struct pmf **sum, const struct pmf *a, enum operation op,
                                   const struct pmf *b, struct evaluator *evaluator) {
    struct lattice left, right;
    dice_lattice_init(&left);
    dice_lattice_init(&right);
    struct dist *first = NULL;
    struct dist *second = NULL;
    if (dice_lattice_of(&left, a, evaluator) && dice_lattice_of(&right, b, evaluator)) {
        fraction_gcd(left.step, left.step, right.step);
        mpq_set(right.step, left.step);
        first = dice_lattice_indices(&left, a, 1, evaluator);
        second = dice_lattice_indices(&right, b, 1, evaluator);
    }
    const bool suited = first && second;
    if (suited) {
        dice_apply_exactly(left.offset, left.offset, op, right.offset);
        *sum = dice_lattice_values(&left, dice_dist_combine(first, op, second, &evaluator->work),
                                   evaluator);
    }
    dice_dist_free(first);
    dice_dist_free(second);
    dice_lattice_clear(&left);
    dice_lattice_clear(&right);
    return suited ? done_if(*sum) : ATTEMPT_UNSUITED;
}

static bool value_of_rank(struct value *result, struct value rank, const void *values,
                          struct evaluator *evaluator) {
    (void)evaluator;
    *result = ((const struct value *)values)[rank.id];
    return true;
}

/* An operation that needs only the order of its operands, on their ranks among all the outcomes. */
static struct pmf *combine_ranks(const struct pmf *a, enum operation op, const struct pmf *b,
                                 struct evaluator *evaluator) {
    const struct pmf *sides[2] = {a, b};
    const size_t length = a->dist->length + b->dist->length;
    if (!dice_work_charge(&evaluator->work,
                          (double)length * log2((double)length) * RATIONAL_SECONDS / 8,
                          a->bytes + b->bytes))
        return NULL;
    struct item *rows[2] = {dice_pmf_sorted(a, evaluator), dice_pmf_sorted(b, evaluator)};
    struct dist *ranks[2] = {dice_dist_new(a->dist->length), dice_dist_new(b->dist->length)};
    struct value *values = dice_alloc(length, sizeof *values);
    mpz_t weight;
    mpz_init(weight);
    for (size_t done = 0, count = 0; done < length; done++) {
        const size_t i = ranks[0]->length;
        const size_t j = ranks[1]->length;
        const int side =
            i == a->dist->length ||
            (j < b->dist->length &&
             dice_value_order(&evaluator->store, rows[1][j].value, rows[0][i].value) < 0);
        const struct item row = rows[side][side ? j : i];
        if (count == 0 || !same_value(values[count - 1], row.value))
            values[count++] = row.value;
        mpz_set(weight, sides[side]->dist->weights[row.count]);
        dice_dist_push(ranks[side], (int64_t)count - 1, weight);
    }
    struct pmf *result =
        dice_pmf_of_numbers(dice_dist_combine(ranks[0], op, ranks[1], &evaluator->work), evaluator);
    if (!is_comparison(op))
        result = dice_pmf_map(result, value_of_rank, values, evaluator);
    for (int side = 0; side < 2; side++) {
        dice_free(rows[side]);
        dice_dist_free(ranks[side]);
    }
    mpz_clear(weight);
    dice_free(values);
    return result;
}

/* Whether it is a table that a loop keeps, and sets against one number at each turn. */
static bool meets_one_number(const struct pmf *table, const struct pmf *number) {
    return table->owners > 1 && table->dist->length >= FEWEST_ARRAY_ROWS &&
           number->dist->length == 1 && mpz_cmp_ui(number->dist->total, 1) == 0;
}

/* `table op number`; or for a `side` of -1, `number op table`. */
static struct dist *compare_by_sums(struct pmf *table, enum operation op, int64_t number,
                                    int64_t side, struct evaluator *evaluator) {
    const struct running_sums *sums = dice_running_sums(table, evaluator);
    const struct dist *dist = table->dist;
    if (!sums || !dice_step(evaluator, table_seconds(4, bits_of(dist->total))))
        return NULL;
    const size_t below = dice_dist_rows_below(dist, number);
    const size_t ends[] = {
        0, below, below + (below < dist->length && dist->outcomes[below] == number), dist->length};
    mpz_t ways;
    mpz_init(ways);
    for (int part = 0; part < 3; part++) {
        if (dice_compares(side * (part - 1), op, 0)) {
            mpz_add(ways, ways, sums->integers[ends[part + 1]]);
            mpz_sub(ways, ways, sums->integers[ends[part]]);
        }
    }
    struct dist *chance = dice_dist_chance(ways, dist->total);
    mpz_clear(ways);
    return chance;
}

static struct dist *combine_integers(struct pmf *a, enum operation op, struct pmf *b,
                                     struct evaluator *evaluator) {
    if (is_comparison(op) && meets_one_number(a, b))
        return compare_by_sums(a, op, dist_min(b->dist), 1, evaluator);
    if (is_comparison(op) && meets_one_number(b, a))
        return compare_by_sums(b, op, dist_min(a->dist), -1, evaluator);
    if (adds_or_subtracts(op) && dice_can_skip_tails(a, b, evaluator))
        return dice_add_likely_rows(a->dist, op, b->dist, evaluator);
    return dice_dist_combine(a->dist, op, b->dist, &evaluator->work);
}

/* Every way that is quicker than visiting each pair of outcomes. */
static enum attempt combine_by_kernel(struct pmf **result, struct pmf *a, enum operation op,
                                      struct pmf *b, struct evaluator *evaluator) {
    if (a->dist->length == 0 || b->dist->length == 0)
        return ATTEMPT_UNSUITED;
    const bool equates = op == OP_EQUAL || op == OP_UNEQUAL;
    if (!a->boxed && !b->boxed && stays_small(a->dist, op, b->dist))
        return made(result, dice_pmf_of_numbers(combine_integers(a, op, b, evaluator), evaluator));
    const bool numbers = dice_pmf_is_numeric(a, evaluator) && dice_pmf_is_numeric(b, evaluator);
    if (equates || (numbers && (is_comparison(op) || op == OP_MIN || op == OP_MAX)))
        return made(result, combine_ranks(a, op, b, evaluator));
    if (!adds_or_subtracts(op))
        return ATTEMPT_UNSUITED;
    return (numbers ? add_on_lattice : dice_tuples_add)(result, a, op, b, evaluator);
}

struct pmf *dice_pmf_combine(struct pmf *a, struct link link, struct pmf *b,
                             struct evaluator *evaluator) {
    if (!a || !b)
        return from_both(NULL, a, b, evaluator);
    struct pmf *result = NULL;
    if (combine_by_kernel(&result, a, link.op, b, evaluator) == ATTEMPT_UNSUITED)
        result = dice_pmf_pairs(a, b, operate, &link, evaluator);
    else
        result = from_both(result, a, b, evaluator);
    return result ? result : fault_at(evaluator, link.at);
}

struct pmf *dice_pmf_keeping_all(struct pmf *pmf, const struct pmf *die, uint64_t copies,
                                 struct evaluator *evaluator) {
    if (!pmf || !die->kept || copies == 0)
        return pmf;
    const struct cost cost = dice_number_cost((double)copies * bits_of(mpq_denref(die->kept)));
    if (!dice_work_charge(&evaluator->work, cost.seconds, cost.memory))
        return succeeding(pmf, NULL, evaluator);
    mpq_t kept;
    mpq_init(kept);
    dice_power(mpq_numref(kept), mpq_numref(die->kept), copies);
    dice_power(mpq_denref(kept), mpq_denref(die->kept), copies);
    pmf = dice_pmf_keeping(pmf, kept, evaluator);
    mpq_clear(kept);
    return pmf;
}

struct pmf *dice_pmf_by_squaring(struct pmf *die, struct link link, uint64_t count, tidy_fn *tidy,
                                 const void *data, struct evaluator *evaluator) {
    if (count == 1)
        return shared(die);
    const double earlier = dice_start_repeated(&evaluator->work);
    struct pmf *all = dice_pmf_by_squaring(die, link, count / 2, tidy, data, evaluator);
    dice_end_repeated(&evaluator->work, earlier, 2);
    if (all)
        all = dice_pmf_combine(all, link, shared(all), evaluator);
    if (all && count % 2 == 1)
        all = dice_pmf_combine(tidy ? tidy(all, count - 1, data, evaluator) : all, link,
                               shared(die), evaluator);
    if (all && tidy)
        all = tidy(all, count, data, evaluator);
    return dice_underflow(dice_drop_idle_bits(all, evaluator), evaluator);
}

static struct pmf *empty_sum(const struct pmf *die, struct evaluator *evaluator) {
    const struct value face =
        die->dist->length > 0 ? dice_pmf_value(die, 0, evaluator) : integer_value(0);
    return dice_pmf_certain(dice_zero_like(face, &evaluator->store), evaluator);
}

static enum attempt power_of_numbers(struct pmf **sum, const struct pmf *die, uint64_t count,
                                     struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    int64_t least = 0;
    if (!die->boxed && least_sum(&least, die->dist, count))
        return made(sum, dice_pmf_of_numbers(dice_dist_power(die->dist, count, work), evaluator));
    struct lattice lattice;
    dice_lattice_init(&lattice);
    struct dist *indices = dice_lattice_of(&lattice, die, evaluator)
                               ? dice_lattice_indices(&lattice, die, count, evaluator)
                               : NULL;
    const bool suited = indices != NULL;
    if (suited) {
        dice_multiply_u64(mpq_numref(lattice.offset), count);
        mpq_canonicalize(lattice.offset);
        *sum = dice_lattice_values(
            &lattice, replacing(indices, dice_dist_power(indices, count, work)), evaluator);
    }
    dice_lattice_clear(&lattice);
    return suited ? done_if(*sum) : ATTEMPT_UNSUITED;
}

static struct pmf *power(struct pmf *die, uint64_t count, const char *at,
                         struct evaluator *evaluator) {
    struct pmf *sum = NULL;
    if (count == 0)
        return empty_sum(die, evaluator);
    if (count == 1 || die->dist->length == 0)
        return shared(die);
    if (power_of_numbers(&sum, die, count, evaluator) != ATTEMPT_UNSUITED ||
        dice_tuples_repeat(&sum, die, count, evaluator) != ATTEMPT_UNSUITED)
        return dice_pmf_keeping_all(sum, die, count, evaluator);
    const double least_rows = (double)count * (double)(die->dist->length - 1);
    /* Numbers on no short lattice seldom give the same sum in two ways. */
    const double rows = dice_pmf_is_numeric(die, evaluator)
                            ? multisets_closely((double)die->dist->length, (double)count) / 2
                            : 0;
    if (!dice_work_afford(&evaluator->work, least_rows * least_rows / 4 * RATIONAL_SECONDS,
                          rows * (LIST_BYTES + table_bytes(2, 128))))
        return NULL;
    return dice_pmf_by_squaring(die, (struct link){OP_ADD, at}, count, NULL, NULL, evaluator);
}

/* The sum of a random number of copies, in whole multiples of a unit. */
static enum attempt repeat_numbers(struct pmf **sum, const struct pmf *die,
                                   const struct dist *counts, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    if (die->kept || counts->length == 0)
        return ATTEMPT_UNSUITED;
    const uint64_t most = (uint64_t)dist_max(counts);
    int64_t least = 0;
    if (!die->boxed && least_sum(&least, die->dist, most))
        return made(sum, dice_pmf_of_numbers(dice_dist_repeat(die->dist, counts, work), evaluator));
    struct lattice lattice;
    dice_lattice_init(&lattice);
    struct dist *indices = dice_lattice_cover(&lattice, die, evaluator)
                               ? dice_lattice_indices(&lattice, die, most, evaluator)
                               : NULL;
    const bool suited = indices != NULL;
    if (suited)
        *sum = dice_lattice_values(
            &lattice, replacing(indices, dice_dist_repeat(indices, counts, work)), evaluator);
    dice_lattice_clear(&lattice);
    return suited ? done_if(*sum) : ATTEMPT_UNSUITED;
}

struct pmf *dice_pmf_repeat(struct pmf *die, const struct pmf *count, const char *at,
                            struct evaluator *evaluator) {
    if (!die || !count)
        return NULL;
    const struct dist *counts = count->dist;
    struct pmf *sum = NULL;
    if (dist_is_fixed(counts)) {
        sum = power(die, (uint64_t)dist_min(counts), at, evaluator);
    } else if (repeat_numbers(&sum, die, counts, evaluator) == ATTEMPT_UNSUITED) {
        struct mixture mixture;
        dice_mixture_init(&mixture);
        bool ok = true;
        for (size_t i = counts->length; ok && i-- > 0;)
            ok = dice_mixture_add(&mixture, counts->weights[i],
                                  power(die, (uint64_t)counts->outcomes[i], at, evaluator),
                                  evaluator);
        sum = dice_mixture_finish(&mixture, ok, evaluator);
    }
    return dice_pmf_keeping(sum, count->kept, evaluator);
}
