/* One rank of n like dice. Count it from the nearer end, with r dice before it. If A is the weight
 * of the faces before some face, and F that of the others, then it is one of those others in
 *
 *     G = F^(n - r) times the sum over a <= r of C(n, a) A^a F^(r - a)
 *
 * ways. A face of weight w has the difference of two such numbers. That is at least w^(r + 1)
 * F^(n - r - 1), so it cancels at most a factor of n^r (total / w)^(r + 1). */
#include "number/environment.h"
#include "pool/kept/kept.h"

enum { SPARE_BITS = 8 };

struct rank {
    uint64_t dice, before;
    double precision; /* of G */
    bool rounds, underflows;
    double face_seconds;
    double length; /* of the longest weight, in bits */
};

static struct rank rank_of(const struct dist *die, const struct composition *composition,
                           uint64_t total_bits, const struct work *work) {
    struct rank rank = {.dice = composition->counts[0],
                        .before = min_u64(composition->above, composition->below)};
    const double dice = (double)rank.dice;
    const double before = (double)rank.before;
    double least = INFINITY;
    for (size_t face = 0; face < die->length; face++)
        least = fmin(least, bits_of(die->weights[face]));
    /* F^n has n roundings of F in it, and the rest of G fewer than 8 n. */
    const double rounded = (double)work->bits + SPARE_BITS + (before + 1) * log2(dice) +
                           (before + 1) * (bits_of(die->total) - least + 1) + 6;
    const double exact = dice * dist_bits(die) + bits_of(die->total) + 2 * log2(dice) + 4;
    rank.rounds = can_round_to(work->bits) && rounded < exact / 2;
    rank.precision = ceil(rank.rounds ? rounded : exact);
    rank.face_seconds =
        (2 * log2(dice) + 4) *
            (MPFR_SECONDS + dice_product_seconds(rank.precision, rank.precision)) +
        5 * before *
            (MPFR_SECONDS +
             addmul_seconds(rank.precision, fmin(rank.precision, bits_of(die->total))));
    /* A rounded weight is as long as the last face is rare. */
    const size_t last = composition->above <= composition->below ? 0 : die->length - 1;
    const double rarity = dice * (dist_bits(die) - bits_of(die->weights[last]) + 1);
    rank.length = fmin(dice * dist_bits(die), rank.rounds ? rarity + rank.precision : INFINITY);
    /* A whole table would then take a second try, so underflow has to save about as much. */
    const double faces = (double)die->length;
    const double writing =
        table_seconds(faces, rank.length) + fresh_seconds(table_bytes(faces, rank.length));
    rank.underflows = rank.rounds && total_bits > 0 && rank.length > 2 * (double)total_bits &&
                      writing > faces * rank.face_seconds / 2;
    rank.length = rank.underflows ? (double)total_bits : rank.length;
    return rank;
}

struct cost dice_keep_one_cost(const struct dist *die, const struct composition *composition,
                               uint64_t total_bits, const struct work *work) {
    const struct rank rank = rank_of(die, composition, total_bits, work);
    const double faces = (double)die->length;
    const double bits = (double)rank.dice * dist_bits(die);
    if (bits > MOST_ROUNDED_BITS || rank.dice > UINT32_MAX)
        return (struct cost){INFINITY, INFINITY, 0};
    return (struct cost){faces * rank.face_seconds + table_seconds(faces, rank.length),
                         table_bytes(faces + 4, rank.length), 0};
}

static void ways_to_reach(mpfr_t ways, const struct rank *rank, const mpz_t earlier,
                          const mpz_t later) {
    mpfr_t term;
    mpfr_init2(term, mpfr_get_prec(ways));
    mpfr_set_ui(term, 1, MPFR_RNDN);
    mpfr_set_ui(ways, 1, MPFR_RNDN);
    for (uint64_t a = 1; a <= rank->before; a++) {
        mpfr_mul_z(term, term, earlier, MPFR_RNDN);
        mpfr_mul_ui(term, term, to_ulong(rank->dice - a + 1), MPFR_RNDN);
        mpfr_div_ui(term, term, to_ulong(a), MPFR_RNDN);
        mpfr_mul_z(ways, ways, later, MPFR_RNDN);
        mpfr_add(ways, ways, term, MPFR_RNDN);
    }
    mpfr_set_z(term, later, MPFR_RNDN);
    mpfr_pow_ui(term, term, to_ulong(rank->dice - rank->before), MPFR_RNDN);
    mpfr_mul(ways, ways, term, MPFR_RNDN);
    mpfr_clear(term);
}

/* Sets each face's ways, as a weight times 2^exponent. */
static bool weigh_faces(mpz_t *weights, int64_t *exponents, const struct dist *die,
                        const struct rank *rank, bool from_top, struct work *work) {
    mpfr_t ways, fewer, difference;
    mpfr_inits2(to_long(rank->precision), ways, fewer, NULL);
    mpfr_init2(difference,
               rank->rounds ? to_long(work->bits + SPARE_BITS + 2) : to_long(rank->precision));
    mpfr_set_zero(ways, 1);
    mpz_t earlier, later;
    mpz_inits(earlier, later, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < die->length; i++) {
        const size_t face = from_top ? i : die->length - 1 - i;
        mpz_add(later, later, die->weights[face]);
        mpz_sub(earlier, die->total, later);
        mpfr_swap(ways, fewer);
        ways_to_reach(ways, rank, earlier, later);
        mpfr_sub(difference, ways, fewer, MPFR_RNDN);
        if (rank->rounds)
            exponents[face] = mpfr_get_z_2exp(weights[face], difference);
        else
            mpfr_get_z(weights[face], difference, MPFR_RNDN);
        ok = dice_work_spend(work, rank->face_seconds);
    }
    mpz_clears(earlier, later, NULL);
    mpfr_clears(ways, fewer, difference, NULL);
    return ok;
}

struct dist *dice_keep_one(const struct dist *die, const struct composition *composition,
                           uint64_t total_bits, struct work *work) {
    const struct rank rank = rank_of(die, composition, total_bits, work);
    const struct cost cost = dice_keep_one_cost(die, composition, total_bits, work);
    if (!dice_work_afford(work, cost.seconds, cost.memory))
        return NULL;
    mpz_t *weights = dice_integers_new(die->length);
    int64_t *exponents = dice_alloc(die->length, sizeof *exponents);
    const struct environment host = enter_mpfr();
    const bool ok =
        weigh_faces(weights, exponents, die, &rank, composition->above <= composition->below, work);
    leave_mpfr(host);
    int64_t unit = INT64_MAX;
    int64_t top = INT64_MIN;
    for (size_t face = 0; face < die->length; face++) {
        unit = min_i64(unit, exponents[face]);
        top = max_i64(top, exponents[face] + (int64_t)bits_of(weights[face]));
    }
    unit = rank.underflows ? max_i64(unit, top - (int64_t)total_bits) : unit;
    struct dist *dist = ok ? dice_dist_new(die->length) : NULL;
    for (size_t face = 0; ok && face < die->length; face++) {
        (exponents[face] >= unit ? mpz_mul_2exp : mpz_cdiv_q_2exp)(
            weights[face], weights[face], to_ulong(magnitude(exponents[face] - unit)));
        dice_dist_push(dist, die->outcomes[face], weights[face]);
    }
    dice_work_round(work, rank.rounds ? ldexp(1, 1 - SPARE_BITS - (int)work->bits) : 0);
    dice_integers_free(weights, die->length);
    dice_free(exponents);
    return dist;
}
