/* Exact numbers lie side by side in limbs of one width. None overflows, so GMP can add or multiply
 * a whole slice as one long number. */
#include "distribution/vector.h"

#include <stdlib.h>

#include "distribution/limbs.h"
#include "number/environment.h"

/* Pairs serve a work that asks for up to PAIR_BITS. The rest of their precision, like GUARD_BITS
 * in MPFR, is for the roundings that add up. */
enum { PAIR_BITS = 80, GUARD_BITS = 24 };

/* The margin covers the rounding of the doubles that bounded the bits. */
static double limbs_for(struct number_system arithmetic) {
    const double bits = arithmetic.kind == NUMBERS_EXACT ? arithmetic.bits * (1 + 0x1p-30) + 0x1p-10
                                                         : (double)arithmetic.precision;
    return floor(bits / GMP_NUMB_BITS) + 1;
}

/* Estimates count in words of 64 bits, so that every build makes the same choices. */
static double words_of(double bits) {
    return floor(bits / 64) + 1;
}

static bool is_scaled(struct number_system pairs) {
    return pairs.loops->scaled;
}

/* How many doubles a pair has. */
static size_t parts_of(struct number_system pairs) {
    return is_scaled(pairs) ? 3 : 2;
}

struct number_system dice_arithmetic_for_rows(double bits, double factor_bits, double products,
                                              const struct work *work) {
    const struct number_system exact = exact_arithmetic(bits);
    struct number_system pairs = {NUMBERS_PAIRS, bits,
                                  .loops = dice_pair_loops(bits > PLAIN_PAIR_BITS)};
    if (pairs.loops && bits <= EXACT_PAIR_BITS)
        return words_of(bits) > 1 ? pairs : exact;
    if (!can_round_to(work->bits) || bits > MOST_ROUNDED_BITS)
        return exact;
    pairs.precision = PAIR_PRECISION;
    const struct number_system rounded =
        pairs.loops && work->bits <= PAIR_BITS
            ? pairs
            : (struct number_system){NUMBERS_MPFR, bits, .precision = work->bits + GUARD_BITS};
    return dice_multiply_seconds(rounded, factor_bits) + ROUNDED_ROW_SECONDS / products <
                   dice_multiply_seconds(exact, factor_bits)
               ? rounded
               : exact;
}

struct number_system dice_without_bound(struct number_system arithmetic) {
    if (arithmetic.kind == NUMBERS_PAIRS)
        return (struct number_system){NUMBERS_PAIRS, arithmetic.bits, PAIR_PRECISION,
                                      dice_pair_loops(true)};
    return arithmetic;
}

double dice_number_bytes(struct number_system arithmetic) {
    return arithmetic.kind == NUMBERS_PAIRS  ? 8 * (double)parts_of(arithmetic)
           : arithmetic.kind == NUMBERS_MPFR ? 8 * (4 + words_of((double)arithmetic.precision))
                                             : 8 * words_of(arithmetic.bits);
}

double dice_add_seconds(struct number_system arithmetic) {
    return arithmetic.kind == NUMBERS_PAIRS
               ? (is_scaled(arithmetic) ? SCALED_ADD_SECONDS : PLAIN_ADD_SECONDS)
           : arithmetic.kind == NUMBERS_MPFR
               ? MPFR_SECONDS + pass_seconds((double)arithmetic.precision)
               : WORD_ADD_SECONDS * words_of(arithmetic.bits);
}

double dice_multiply_seconds(struct number_system arithmetic, double factor_bits) {
    if (arithmetic.kind == NUMBERS_PAIRS)
        return is_scaled(arithmetic) ? SCALED_MULTIPLY_SECONDS : PLAIN_MULTIPLY_SECONDS;
    if (arithmetic.kind == NUMBERS_MPFR)
        return 2 * MPFR_SECONDS +
               addmul_seconds((double)arithmetic.precision, (double)arithmetic.precision);
    const double bits = arithmetic.bits;
    const double words = words_of(bits);
    if (words < WIDE_LIMBS)
        return WORD_MULTIPLY_SECONDS * words * words_of(factor_bits);
    /* Wide numbers are multiplied one by one, without their leading zeros. */
    return addmul_seconds(fmax(bits - factor_bits, 0) * 0.75, factor_bits);
}

double dice_moving_sum_seconds(struct number_system arithmetic, uint64_t width) {
    const double add = dice_add_seconds(arithmetic);
    return arithmetic.kind == NUMBERS_EXACT
               ? 2 * add + CALL_SECONDS / 2
               : add * (bit_length(width) + (unsigned)__builtin_popcountll(width) - 1.5);
}

struct cost dice_vector_cost(struct number_system arithmetic, double length) {
    const double bytes =
        table_bytes(length, arithmetic.bits) + length * dice_number_bytes(arithmetic);
    return (struct cost){table_seconds(length, 3 * arithmetic.bits) + fresh_seconds(bytes / 2),
                         bytes, 0};
}

static enum number_kind kind_of(struct slice slice) {
    return slice.vector->arithmetic.kind;
}

static mp_limb_t *limbs_at(struct slice slice, size_t i) {
    return (mp_limb_t *)slice.vector->numbers + (slice.start + i) * slice.vector->limbs;
}

static struct pairs pairs_at(struct slice slice) {
    return (struct pairs){(double *)slice.vector->numbers + slice.start,
                          slice.vector->length + PAIR_PADDING};
}

static mpfr_ptr real_at(struct slice slice, size_t i) {
    return (mpfr_ptr)slice.vector->numbers + slice.start + i;
}

/* The significands follow the numbers in one block. */
static void *reals_in(void *block, size_t length, size_t limbs, uint64_t precision) {
    mpfr_ptr reals = dice_resize(block, length, sizeof *reals + limbs * sizeof(mp_limb_t));
    for (size_t i = 0; i < length; i++) {
        mp_limb_t *significand = (mp_limb_t *)(reals + length) + i * limbs;
        mpfr_custom_init(significand, to_long(precision));
        (mpfr_custom_init_set)(reals + i, MPFR_ZERO_KIND, 0, to_long(precision), significand);
    }
    return reals;
}

void dice_vector_renew(struct vector *vector, struct number_system arithmetic, size_t length) {
    void *block = vector->numbers;
    *vector = (struct vector){arithmetic, length, .limbs = to_size(limbs_for(arithmetic))};
    if (arithmetic.kind == NUMBERS_MPFR) {
        vector->numbers = reals_in(block, length, vector->limbs, arithmetic.precision);
        return;
    }
    /* limbs_add_small() needs a limb to spare. */
    const uint64_t bytes =
        arithmetic.kind == NUMBERS_PAIRS
            ? ((uint64_t)length + PAIR_PADDING) * parts_of(arithmetic) * sizeof(double)
            : ((uint64_t)length * vector->limbs + 1) * sizeof(mp_limb_t);
    vector->numbers = memset(dice_resize(block, to_size(bytes), 1), 0, to_size(bytes));
}

struct vector dice_vector_new(struct number_system arithmetic, size_t length) {
    struct vector vector = {0};
    dice_vector_renew(&vector, arithmetic, length);
    return vector;
}

void dice_vector_free(struct vector *vector) {
    dice_free(vector->numbers);
    *vector = (struct vector){0};
}

/* Counts the roundings of `additions` into a slice, of terms that have so many behind them. */
static void count_roundings(struct slice to, double terms, size_t additions) {
    to.vector->roundings =
        (terms > to.vector->roundings ? terms : to.vector->roundings) + (double)additions;
}

/* Between vectors of one kind and width. */
static void copy(struct slice to, struct slice from, size_t length) {
    count_roundings(to, from.vector->roundings, 0);
    if (kind_of(to) == NUMBERS_EXACT) {
        memcpy(limbs_at(to, 0), limbs_at(from, 0), length * to.vector->limbs * sizeof(mp_limb_t));
    } else if (kind_of(to) == NUMBERS_PAIRS) {
        /* In pieces, since the instruction for long copies is very slow between some addresses. */
        for (size_t part = 0; part < parts_of(to.vector->arithmetic); part++)
            for (size_t done = 0; done < length; done += CACHED_NUMBERS)
                memcpy(pairs_at(to).high + part * pairs_at(to).stride + done,
                       pairs_at(from).high + part * pairs_at(from).stride + done,
                       min_size(length - done, CACHED_NUMBERS) * sizeof(double));
    } else {
        dice_slice_clear(to, length);
        dice_slice_add(to, from, length);
    }
}

void dice_vector_reserve(struct vector *vector, size_t length) {
    if (length <= vector->length)
        return;
    struct vector larger =
        dice_vector_new(vector->arithmetic, max_size(length, 2 * vector->length));
    if (vector->length > 0)
        copy(slice_at(&larger, 0), slice_at(vector, 0), vector->length);
    dice_vector_free(vector);
    *vector = larger;
}

struct vector dice_vector_of_dist(struct number_system arithmetic, const struct dist *dist,
                                  uint64_t stride) {
    struct vector vector = dice_vector_new(
        arithmetic, stride ? to_size(dist_slot(dist, dist->length - 1, stride)) + 1 : dist->length);
    for (size_t row = 0; row < dist->length; row++)
        dice_slice_set(slice_at(&vector, stride ? to_size(dist_slot(dist, row, stride)) : row),
                       dist->weights[row]);
    return vector;
}

/* The nearest whole number. */
static void get(mpz_t value, struct slice from) {
    if (kind_of(from) == NUMBERS_EXACT) {
        mpz_t view;
        mpz_set(value, limbs_view(view, limbs_at(from, 0), from.vector->limbs));
    } else if (kind_of(from) == NUMBERS_PAIRS) {
        dice_pair_get(value, pairs_at(from), is_scaled(from.vector->arithmetic));
    } else {
        const struct environment host = enter_mpfr();
        mpfr_get_z(value, real_at(from, 0), MPFR_RNDN);
        leave_mpfr(host);
    }
}

/* Reading a number is one more rounding, and making it whole at most doubles the error. */
static double error_of(const struct vector *vector) {
    const double each = ldexp(1, 1 - (int)vector->arithmetic.precision);
    return is_rounded(vector->arithmetic) ? 4 * each * (vector->roundings + 1) : 0;
}

struct dist *dice_vector_pick(struct vector *vector, const size_t *places, size_t count,
                              struct work *work) {
    struct dist *dist = dice_dist_new(count);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; i < count; i++) {
        get(weight, slice_at(vector, places[i]));
        dice_dist_push(dist, (int64_t)i, weight);
    }
    mpz_clear(weight);
    dice_work_round(work, error_of(vector));
    dice_vector_free(vector);
    return dist;
}

struct placed_outcome {
    int64_t outcome;
    size_t place;
};

static int by_outcome(const void *left, const void *right) {
    return compare_i64(((const struct placed_outcome *)left)->outcome,
                       ((const struct placed_outcome *)right)->outcome);
}

struct dist *dice_vector_finish(struct vector *vector, const int64_t *outcomes, int64_t low,
                                uint64_t stride, struct work *work) {
    struct slice used = slice_at(vector, 0);
    const size_t length = dice_slice_trim(&used, vector->length);
    struct placed_outcome *rows = dice_resize(NULL, length, sizeof *rows);
    for (size_t i = 0, place = used.start; i < length; i++, place++)
        rows[i] = (struct placed_outcome){
            outcomes ? outcomes[place] : offset_by(low, place * stride), place};
    if (outcomes)
        qsort(rows, length, sizeof *rows, by_outcome);
    size_t *places = dice_resize(NULL, length, sizeof *places);
    for (size_t i = 0; i < length; i++)
        places[i] = rows[i].place;
    struct dist *dist = dice_vector_pick(vector, places, length, work);
    for (size_t i = 0; i < dist->length; i++)
        dist->outcomes[i] = rows[dist->outcomes[i]].outcome;
    dice_free(places);
    dice_free(rows);
    return dist;
}

void dice_slice_set(struct slice to, const mpz_t value) {
    count_roundings(to, 1, 0);
    if (kind_of(to) == NUMBERS_EXACT) {
        limbs_set(limbs_at(to, 0), to.vector->limbs, value);
    } else if (kind_of(to) == NUMBERS_PAIRS) {
        dice_pair_set(pairs_at(to), value, is_scaled(to.vector->arithmetic));
    } else {
        const struct environment host = enter_mpfr();
        mpfr_set_z(real_at(to, 0), value, MPFR_RNDN);
        leave_mpfr(host);
    }
}

void dice_slice_clear(struct slice to, size_t length) {
    if (kind_of(to) == NUMBERS_PAIRS) {
        const struct pairs pairs = pairs_at(to);
        for (size_t part = parts_of(to.vector->arithmetic); part-- > 0;)
            memset(pairs.high + part * pairs.stride, 0, length * sizeof(double));
    } else if (kind_of(to) == NUMBERS_EXACT) {
        memset(limbs_at(to, 0), 0, length * to.vector->limbs * sizeof(mp_limb_t));
    } else {
        for (size_t i = 0; i < length; i++)
            mpfr_set_zero(real_at(to, i), 1);
    }
}

static inline bool are_zeros(const char *bytes, size_t count) {
    static const char zeros[32] = {0};
    return memcmp(bytes, zeros, count) == 0;
}

/* Sets `first` past the leading zeros among so many words of a constant size, and returns the end
 * of the others. It tests four at a time. */
static inline size_t trim_words(size_t *first, const char *words, size_t end, size_t size) {
    while (end >= 4 && are_zeros(words + (end - 4) * size, 4 * size))
        end -= 4;
    while (end > 0 && are_zeros(words + (end - 1) * size, size))
        end--;
    while (*first + 4 <= end && are_zeros(words + *first * size, 4 * size))
        *first += 4;
    while (*first < end && are_zeros(words + *first * size, size))
        ++*first;
    return end;
}

size_t dice_slice_trim(struct slice *slice, size_t length) {
    size_t first = 0;
    if (kind_of(*slice) == NUMBERS_PAIRS) {
        length = trim_words(&first, (const char *)pairs_at(*slice).high, length, sizeof(double));
    } else if (kind_of(*slice) == NUMBERS_EXACT) {
        const size_t width = slice->vector->limbs;
        const size_t used = trim_words(&first, (const char *)limbs_at(*slice, 0), length * width,
                                       sizeof(mp_limb_t));
        if (used == 0 || length == 1)
            return used > 0;
        first /= width;
        length = (used - 1) / width + 1;
    } else {
        while (length > 0 && mpfr_zero_p(real_at(*slice, length - 1)))
            length--;
        while (first < length && mpfr_zero_p(real_at(*slice, first)))
            first++;
    }
    slice->start += first;
    return length - first;
}

/* Rounded numbers are taken from the last down, which dice_slice_moving_sum() relies on. */
void dice_slice_add(struct slice to, struct slice from, size_t length) {
    count_roundings(to, from.vector->roundings, 1);
    if (kind_of(to) == NUMBERS_PAIRS) {
        to.vector->arithmetic.loops->add(pairs_at(to), pairs_at(from), length);
    } else if (kind_of(to) == NUMBERS_MPFR) {
        const struct environment host = enter_mpfr();
        for (size_t i = length; i-- > 0;)
            mpfr_add(real_at(to, i), real_at(to, i), real_at(from, i), MPFR_RNDN);
        leave_mpfr(host);
    } else if (to.vector->limbs == from.vector->limbs && length > 0) {
        mpn_add_n(limbs_at(to, 0), limbs_at(to, 0), limbs_at(from, 0),
                  to_long((uint64_t)length * to.vector->limbs));
    } else {
        for (size_t i = 0; i < length; i++)
            limbs_add_multiple(limbs_at(to, i), limbs_at(from, i),
                               limbs_used(limbs_at(from, i), from.vector->limbs), 1);
    }
}

void dice_slice_gather(struct slice slice, size_t length) {
    for (; length > 1; length -= length / 2)
        dice_slice_add(slice, slice_at(slice.vector, slice.start + length - length / 2),
                       length / 2);
}

/* For factors of one limb. It is called with constant sizes, so that each has a loop of its own. */
static inline void add_small_multiples(mp_limb_t *sums, size_t width, const size_t *places,
                                       const mp_limb_t *factors, size_t count,
                                       const mp_limb_t *limbs, size_t size) {
    for (size_t j = 0; j < count; j++)
        limbs_add_small(sums + places[j] * width, limbs, size, factors[j]);
}

/* `from` is one long number of `size` limbs. */
static void add_long_multiples(struct slice to, const size_t *places, struct slice factors,
                               size_t count, const mp_limb_t *from, size_t size) {
    mp_limb_t *sums = limbs_at(to, 0);
    const size_t width = to.vector->limbs;
    const size_t factor_width = factors.vector->limbs;
    const mp_limb_t *factor = limbs_at(factors, 0);
    size = limbs_used(from, size);
    if (factor_width == 1 && size == 1)
        add_small_multiples(sums, width, places, factor, count, from, 1);
    else if (factor_width == 1 && size == 2)
        add_small_multiples(sums, width, places, factor, count, from, 2);
    else
        for (size_t j = 0; size > 0 && j < count; j++, factor += factor_width)
            limbs_add_product(sums + places[j] * width, from, size, factor,
                              limbs_used(factor, factor_width));
}

void dice_slice_add_multiples(struct slice to, const size_t *places, struct slice factors,
                              size_t count, struct slice from, size_t length) {
    count_roundings(to, from.vector->roundings + factors.vector->roundings + 1, count);
    const size_t width = from.vector->limbs;
    if (kind_of(to) == NUMBERS_PAIRS) {
        to.vector->arithmetic.loops->add_multiples(pairs_at(to), places, pairs_at(factors), count,
                                                   pairs_at(from), length);
    } else if (kind_of(to) == NUMBERS_MPFR) {
        const struct environment host = enter_mpfr();
        for (size_t j = 0; j < count; j++)
            for (size_t i = 0; i < length; i++)
                mpfr_fma(real_at(to, places[j] + i), real_at(from, i), real_at(factors, j),
                         real_at(to, places[j] + i), MPFR_RNDN);
        leave_mpfr(host);
    } else if (width == to.vector->limbs && width < WIDE_LIMBS) {
        add_long_multiples(to, places, factors, count, limbs_at(from, 0), length * width);
    } else {
        for (size_t i = 0; i < length; i++)
            add_long_multiples(slice_at(to.vector, to.start + i), places, factors, count,
                               limbs_at(from, i), width);
    }
}

void dice_slice_add_products(struct slice to, struct slice from, struct slice factors,
                             size_t length) {
    if (kind_of(to) == NUMBERS_PAIRS) {
        count_roundings(to, from.vector->roundings + factors.vector->roundings + 1, 1);
        to.vector->arithmetic.loops->add_products(pairs_at(to), pairs_at(from), pairs_at(factors),
                                                  length);
        return;
    }
    for (; length > 0; length--, to.start++, from.start++, factors.start++)
        slice_add_multiple(to, from, 1, factors);
}

/* Exact numbers may subtract: each sum is the one before, with one term more and one less. */
static void exact_moving_sum(struct slice to, struct slice from, size_t length, size_t width) {
    const mp_size_t size = to_long(to.vector->limbs);
    copy(to, from, 1);
    for (size_t i = 1; i < length + width - 1; i++) {
        const mp_limb_t *sum = limbs_at(to, i - 1);
        if (i < length)
            mpn_add_n(limbs_at(to, i), sum, limbs_at(from, i), size);
        else if (i < width)
            mpn_copyi(limbs_at(to, i), sum, size);
        if (i >= width)
            mpn_sub_n(limbs_at(to, i), i < length ? limbs_at(to, i) : sum,
                      limbs_at(from, i - width), size);
    }
}

/* Rounded ones double the width for each of its bits, and add a term for each that is set. */
void dice_slice_moving_sum(struct slice to, struct slice from, size_t length, size_t width) {
    if (kind_of(to) == NUMBERS_EXACT) {
        exact_moving_sum(to, from, length, width);
        return;
    }
    copy(to, from, length);
    dice_slice_clear(slice_at(to.vector, to.start + length), width - 1);
    for (unsigned bits = bit_length(width); bits > 1; bits--) {
        const size_t done = width >> (bits - 1);
        dice_slice_add(slice_at(to.vector, to.start + done), to, length + done - 1);
        if (width >> (bits - 2) & 1)
            dice_slice_add(slice_at(to.vector, to.start + 2 * done), from, length);
    }
}
