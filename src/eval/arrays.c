/* A `let` with a fixed body, over arrays of outcomes. A stretch on which the result is constant is
 * added at once, and the rest a block at a time. */
#include "distribution/combine.h"
#include "eval/compiled.h"
#include "eval/lattice.h"
#include "eval/parts.h"

enum {
    SHORT_BLOCK = 8,
    LONG_BLOCK = 256,
    PATIENCE = 6, /* short blocks in a row, after which constant stretches are no longer expected */
    MOST_DENSE_RESULTS = 1024
};

struct run {
    struct program *program;

    const struct dist *outcomes;
    const struct running_sums *sums;
    int64_t *registers; /* a block for each step */
    size_t blocks_in_a_row;
    struct tally tally;
    uint64_t
        *dense; /* the weight of each result from `least`, if they are few and short; or NULL */
    int64_t least;
    double seconds;
};

/* The rows from `first` to before `end` all give this result. */
static void add_rows(struct run *run, int64_t result, size_t first, size_t end) {
    if (run->dense) {
        run->dense[distance(run->least, result)] += run->sums->words[end] - run->sums->words[first];
        return;
    }
    mpz_ptr weight = dice_tally_at(&run->tally, result);
    mpz_add(weight, weight,
            end == first + 1 ? run->outcomes->weights[first] : run->sums->integers[end]);
    if (end > first + 1)
        mpz_sub(weight, weight, run->sums->integers[first]);
    run->seconds += tally_seconds((double)run->tally.length) + pass_seconds(bits_of(weight));
}

static void run_block(struct run *run, size_t first, size_t length) {
    const struct program *program = run->program;
    const int64_t *results =
        dice_run_steps(program, run->outcomes->outcomes + first, length, run->registers);
    for (size_t i = 0; i < length; i++)
        add_rows(run, results[i], first + i, first + i + 1);
    run->seconds += (double)(length * program->count) * ARRAY_STEP_SECONDS;
}

static void run_rows(struct run *run, size_t first, size_t end) {
    const struct step *result = &run->program->steps[run->program->result.step];
    /* It cannot fail, since it did not for all the rows. */
    (void)dice_bound_steps(run->program, run->outcomes->outcomes[first],
                           run->outcomes->outcomes[end - 1]);
    run->seconds += (double)run->program->count * INTERVAL_STEP_SECONDS;
    if (result->low == result->high) {
        add_rows(run, result->low, first, end);
        run->blocks_in_a_row = 0;
    } else if (end - first <= (run->blocks_in_a_row < PATIENCE ? SHORT_BLOCK : LONG_BLOCK)) {
        run_block(run, first, end - first);
        run->blocks_in_a_row++;
    } else {
        run_rows(run, first, first + (end - first) / 2);
        run_rows(run, first + (end - first) / 2, end);
    }
}

static struct dist *run_program(struct program *program, const struct running_sums *sums) {
    const struct dist *values = sums->rows;
    const size_t result = program->result.step;
    struct evaluator *evaluator = program->evaluator;
    const size_t length = values->length;
    const uint64_t span = distance(program->steps[result].low, program->steps[result].high);

    struct run run = {.program = program,

                      .outcomes = values,
                      .sums = sums,
                      .registers = dice_resize(NULL, program->count * min_size(length, LONG_BLOCK),
                                               sizeof(int64_t)),
                      .least = program->steps[result].low};
    if (run.sums->words && span < min_size(length, MOST_DENSE_RESULTS))
        run.dense = dice_alloc(to_size(span) + 1, sizeof *run.dense);
    bool ok = true;
    for (size_t first = 0; ok && first < length; first += ARRAY_ROWS_PER_CHECK) {
        run.seconds = 0;
        run_rows(&run, first, min_size(length, first + ARRAY_ROWS_PER_CHECK));
        ok = dice_work_afford(&evaluator->work, 0,
                              table_bytes((double)run.tally.length, bits_of(values->total))) &&
             dice_step(evaluator, run.seconds);
    }
    struct dist *dist =
        run.dense ? dice_dist_new(to_size(span) + 1) : dice_tally_finish(&run.tally);
    mpz_t weight;
    mpz_init(weight);
    for (uint64_t i = 0; run.dense && i <= span; i++) {
        set_u64(weight, run.dense[i]);
        dice_dist_push(dist, offset_by(run.least, i), weight);
    }
    mpz_clear(weight);
    dice_free(run.dense);
    dice_free(run.registers);
    return ok ? dist : replacing(dist, NULL);
}

static enum attempt compile_for(struct program *program, const struct node *body, size_t slot,
                                const struct running_sums *sums, struct evaluator *evaluator) {
    const enum attempt result = dice_compile(program, body, slot, sums->denominator, evaluator);
    return result == ATTEMPT_DONE
               ? suited_if(dice_bound_steps(program, dist_min(sums->rows), dist_max(sums->rows)))
               : result;
}

static struct dist *untagged(struct dist *tagged, struct store *store) {
    struct tally boxes = {0};
    for (size_t i = 0; i < tagged->length; i++) {
        const int64_t tag = tagged->outcomes[i];
        mpz_set(dice_tally_at(&boxes, tag % 2 ? tag / 2 : dice_box(store, integer_value(tag / 2))),
                tagged->weights[i]);
    }
    return replacing(tagged, dice_tally_finish(&boxes));
}

/* Takes over the numerators, which may be NULL. */
static struct pmf *pmf_of_numerators(struct dist *numerators, int64_t denominator,
                                     struct evaluator *evaluator) {
    if (denominator == 1 || !numerators)
        return dice_pmf_of_numbers(numerators, evaluator);
    if (denominator == TAGGED)
        return dice_pmf_of_boxes(untagged(numerators, &evaluator->store), evaluator);
    struct lattice lattice;
    dice_lattice_init(&lattice);
    set_whole(lattice.step, denominator);
    mpq_inv(lattice.step, lattice.step);
    struct pmf *pmf = dice_lattice_values(&lattice, numerators, evaluator);
    dice_lattice_clear(&lattice);
    return pmf;
}

/* The same for results, some of which may have been discarded. */
static struct pmf *pmf_over(struct dist *results, int64_t denominator,
                            struct evaluator *evaluator) {
    if (!results || dist_min(results) != DISCARDED)
        return pmf_of_numerators(results, denominator, evaluator);
    if (results->length == 1) {
        dice_dist_free(results);
        return dice_pmf_never(evaluator);
    }
    struct dist *rest = dice_dist_new(results->length);
    for (size_t i = 1; i < results->length; i++)
        dice_dist_push(rest, results->outcomes[i], results->weights[i]);
    mpq_t kept;
    mpq_init(kept);
    set_fraction(kept, rest->total, results->total);
    dice_dist_free(results);
    struct pmf *pmf =
        dice_pmf_keeping(pmf_of_numerators(rest, denominator, evaluator), kept, evaluator);
    mpq_clear(kept);
    return pmf;
}

static enum attempt bind_one(struct pmf **pmf, struct pmf *values, size_t slot,
                             const struct node *body, struct evaluator *evaluator) {
    const struct running_sums *sums = dice_running_sums(values, evaluator);
    if (!sums || !sums->rows)
        return sums ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    struct program *program = dice_resize(NULL, 1, sizeof *program);
    enum attempt result = compile_for(program, body, slot, sums, evaluator);
    if (result == ATTEMPT_DONE)
        result = made(pmf, dice_pmf_keeping(pmf_over(run_program(program, sums),
                                                     program->result.denominator, evaluator),
                                            values->kept, evaluator));
    dice_free(program);
    return result;
}

/* ---- Two independent names, with no table for each outcome of the first. ---- */

struct pairing {
    const struct pmf *outer;
    size_t slot;            /* of the outer name */
    const struct node *let; /* of the inner one */
    const struct running_sums *inner;
    struct program *program;
    struct number_system arithmetic;
    double seconds; /* for one outcome of the outer name */
};

static enum attempt compile_row(struct pairing *pairing, size_t row, struct evaluator *evaluator) {
    evaluator->slots[pairing->slot] = dice_pmf_value(pairing->outer, row, evaluator);
    return compile_for(pairing->program, pairing->let->operands[1], pairing->let->slot,
                       pairing->inner, evaluator);
}

/* Suited if the middle row shows that visiting each pair is cheaper than a table for each row. */
static enum attempt price_pairs(struct pairing *pairing, struct evaluator *evaluator) {
    const struct dist *outer = pairing->outer->dist;
    const struct dist *inner = pairing->inner->rows;
    const enum attempt result = compile_row(pairing, outer->length / 2, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    const double before = evaluator->work.spent;
    struct dist *table = run_program(pairing->program, pairing->inner);
    if (!table)
        return ATTEMPT_FAILED;
    const double rows = (double)table->length;
    dice_dist_free(table);
    const double bits = bits_of(outer->total);
    pairing->arithmetic = dice_arithmetic_for(bits + bits_of(inner->total), bits, &evaluator->work);
    pairing->seconds =
        (double)inner->length * ((double)pairing->program->count * ARRAY_STEP_SECONDS +
                                 PAIR_SECONDS + dice_multiply_seconds(pairing->arithmetic, bits));
    const double mixing = 2 * ROW_SECONDS + dice_multiply_seconds(pairing->arithmetic, bits);
    return suited_if(pairing->seconds < evaluator->work.spent - before + rows * mixing);
}

static enum attempt add_pairs(struct dist **sum, struct pairing *pairing,
                              struct evaluator *evaluator) {
    const struct dist *outer = pairing->outer->dist;
    const struct dist *inner = pairing->inner->rows;
    const struct number_system arithmetic = pairing->arithmetic;
    const int64_t denominator = pairing->program->result.denominator;
    struct work *work = &evaluator->work;
    if (!dice_work_afford(
            work, (double)outer->length * pairing->seconds,
            dice_vector_cost(arithmetic, (double)(outer->length + inner->length)).memory))
        return ATTEMPT_FAILED;
    struct vector_tally tally = {.weights.arithmetic = arithmetic};
    struct vector left =
        dice_vector_of_dist(with_bits(arithmetic, bits_of(outer->total)), outer, 0);
    struct vector right =
        dice_vector_of_dist(with_bits(arithmetic, bits_of(inner->total)), inner, 0);
    int64_t *registers = dice_resize(NULL, (size_t)MOST_STEPS * LONG_BLOCK, sizeof *registers);
    enum attempt result = ATTEMPT_DONE;
    for (struct loop loop = dice_start_loop(outer->length, (struct usage){work->spent, 0});
         result == ATTEMPT_DONE && loop.done < loop.count;) {
        const size_t row = dice_turn_of(&loop);
        result = compile_row(pairing, row, evaluator);
        if (result == ATTEMPT_DONE)
            result = suited_if(pairing->program->result.denominator == denominator);
        for (size_t first = 0; result == ATTEMPT_DONE && first < inner->length;
             first += LONG_BLOCK) {
            const size_t length = min_size(inner->length - first, LONG_BLOCK);
            const int64_t *results =
                dice_run_steps(pairing->program, inner->outcomes + first, length, registers);
            size_t places[LONG_BLOCK];
            for (size_t i = 0; i < length; i++)
                places[i] = i > 0 && results[i] == results[i - 1]
                                ? places[i - 1]
                                : dice_vector_tally_place(&tally, results[i]);
            dice_slice_add_multiples(slice_at(&tally.weights, 0), places, slice_at(&right, first),
                                     length, slice_at(&left, row), 1);
        }
        const double results = (double)tally.outcomes.count;
        const double bytes = dice_products_cost(0, results, arithmetic, 0).memory;
        const double misses = (double)inner->length * (tally_seconds(results) - tally_seconds(0));
        if (result == ATTEMPT_DONE)
            result = done_if(dice_work_afford(work, 0, bytes) &&
                             dice_step(evaluator, pairing->seconds + misses) &&
                             dice_end_turn(&loop, (struct usage){work->spent, bytes}, work));
    }
    *sum = result == ATTEMPT_DONE ? dice_vector_tally_finish(&tally, work) : NULL;
    dice_vector_tally_free(&tally);
    dice_vector_free(&left);
    dice_vector_free(&right);
    dice_free(registers);
    return result;
}

static enum attempt bind_two(struct pmf **pmf, const struct pmf *values, size_t slot,
                             const struct node *let, struct evaluator *evaluator) {
    struct pmf *inner = dice_evaluate_rounded(let->operands[0], evaluator);
    if (!inner || inner->dist->length < FEWEST_ARRAY_ROWS) {
        dice_pmf_release(inner, evaluator);
        return inner ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    }
    struct pairing pairing = {.outer = values,
                              .slot = slot,
                              .let = let,
                              .inner = dice_running_sums(inner, evaluator),
                              .program = dice_resize(NULL, 1, sizeof(struct program))};
    enum attempt result = !pairing.inner         ? ATTEMPT_FAILED
                          : !pairing.inner->rows ? ATTEMPT_UNSUITED
                                                 : price_pairs(&pairing, evaluator);
    struct dist *sum = NULL;
    if (result == ATTEMPT_DONE)
        result = add_pairs(&sum, &pairing, evaluator);
    if (result == ATTEMPT_DONE) {
        *pmf = pmf_over(sum, pairing.program->result.denominator, evaluator);
        *pmf = dice_pmf_keeping(*pmf, inner->kept, evaluator);
        result = made(pmf, dice_pmf_keeping(*pmf, values->kept, evaluator));
    }
    dice_free(pairing.program);
    dice_pmf_release(inner, evaluator);
    return result;
}

static bool binds_second_name(const struct node *body, size_t slot) {
    return body->kind == NODE_LET && body->operands[0]->random &&
           is_compilable(body->operands[1]) && !needs_slot(body->operands[0], slot) &&
           !body->operands[0]->is_throw && !body->operands[0]->recursive &&
           dice_is_numeric(body->operands[0]);
}

enum attempt dice_bind_arrays(struct pmf **pmf, struct pmf *values, size_t slot,
                              const struct node *body, struct evaluator *evaluator) {
    if (values->dist->length < FEWEST_ARRAY_ROWS || evaluator->visiting == VISIT_ALL)
        return ATTEMPT_UNSUITED;
    if (is_compilable(body))
        return bind_one(pmf, values, slot, body, evaluator);
    if (!binds_second_name(body, slot))
        return ATTEMPT_UNSUITED;
    const size_t varying = evaluator->varying;
    evaluator->varying += varying < SIZE_MAX;
    const enum attempt result = bind_two(pmf, values, slot, body, evaluator);
    evaluator->varying = varying;
    return result;
}
