#include "verify/read/words.h"

#include <stdlib.h>

#include "base/integer.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "verify/read/numeral.h"
#include "verify/read/phrases.h"

enum { FIRST_IDEOGRAPH = 0x2E80 };

#define CUMULATIVE (ONLY(AT_MOST) | ONLY(AT_LEAST))

/* Each lists English, then German, French, Spanish, Russian and Chinese, as spell() writes them. A
 * phrase that ends with ~ takes any ending. Of two units in a label the one listed first wins, and
 * so of two relations. */
static const struct term {
    unsigned relations, units, kinds;
    enum statistic statistic;
    unsigned number;
    const char *phrases;
} terms[] = {
    {.relations = ONLY(EXACTLY_IT),
     .phrases = "not cumul~|non cumul~|noncumul~|nicht kumul~|非累积|非累计"},
    {.relations = ONLY(AT_LEAST),
     .phrases =
         ">=|at least|atleast|or more|or higher|or greater|or above|or better|or beat|meet or "
         "beat|or over|and up|"
         "and above|and over|geq~|gte|ge|greater than or equal|more than or equal|"
         "no less than|not less than|mindestens|mind|wenigstens|oder mehr|oder hoher|au moins|ou "
         "mieux|"
         "ou plus|et plus|al menos|por lo menos|como minimo|o mas|o mayor|не менее|"
         "не меньше|и более|или более|или больше|и больше|и выше|как минимум|хотя бы|至少|以上|"
         "大于等于|大于或等于|不小于|不少于|不低于"},
    {.relations = ONLY(AT_MOST),
     .phrases = "<=|at most|atmost|or less|or lower|or fewer|or below|or under|and below|up to|"
                "leq~|lte|le|less than or equal|no more than|not more than|hochstens|hoechstens|"
                "oder weniger|bis zu|au plus|ou moins|como maximo|a lo sumo|a lo mas|como mucho|"
                "o menos|o menor|не более|не больше|и менее|или менее|или меньше|и меньше|и ниже|"
                "至多|最多|以下|小于等于|小于或等于|不大于|不超过|不多于"},
    {.relations = ONLY(MORE_THAN),
     .phrases = ">|more than|greater than|higher than|exceed~|gt|mehr als|grosser als|plus de|"
                "plus que|mas de|mayor que|более|больше|大于|超过|多于"},
    {.relations = ONLY(MORE_THAN), .units = CHANCE_UNITS, .phrases = "sf"},
    {.relations = ONLY(LESS_THAN),
     .phrases = "<|less than|fewer than|lower than|lt|weniger als|kleiner als|moins de|moins que|"
                "menos de|menor que|менее|меньше|小于|少于|低于"},
    {.relations = ONLY(MORE_THAN) | ONLY(AT_LEAST),
     .phrases = "1 cdf|1 cum~|ccdf|tail|upper tail|right "
                "tail|survival|complementary|uberlebens~|survie|supervivencia|生存函数"},
    {.relations = ONLY(AT_MOST),
     .phrases = "cdf|ecdf|distribution function|verteilungsfunktion|fonction de repartition|"
                "funcion de distribucion|функция распределения|分布函数"},
    {.relations = CUMULATIVE,
     .phrases = "cum|cumul~|cumsum|cumprob~|cumfreq~|accumul~|running|kum|kumul~|summenhauf~|"
                "acum|acumul~|накоплен~|кумулятив~|интегральн~|累积|累计|累加"},
    {.relations = ONLY(EXACTLY_IT),
     .phrases = "exactly|pmf|pdf|density|mass|==|equal|equals|equal to|genau|exactement|"
                "exactamente|ровно|恰好|正好|等于"},

    {.units = ONLY(UNIT_DEVIATION_PRODUCT), .phrases = ") ^ 2 * p|) ^ 2 p|) ^ 2 * f|) ^ 2 f"},
    {.units = ONLY(UNIT_SQUARE_PRODUCT),
     .phrases = "x ^ 2 * p~|x ^ 2 p~|x ^ 2 * f|x ^ 2 f|k ^ 2 * p~|k ^ 2 p~|p ( x ) * x ^ 2"},
    {.units = ONLY(UNIT_PRODUCT),
     .phrases = "x * p~|x * f|k * p~|n * p~|s * p~|sum * p~|value * p~|outcome * p~|xp|xf|kp|"
                "p * x|p ( x ) * x|p ( k ) * k"},
    {.units = ONLY(UNIT_NORMAL), .phrases = "normal~|gauss~|нормальн~|正态"},
    {.units = ONLY(UNIT_POISSON), .phrases = "poisson|пуассон~|泊松"},
    {.units = ONLY(UNIT_NUMERATOR),
     .phrases = "numerator~|numer|zahler|numerateur|numerador|числитель|分子"},
    {.units = ONLY(UNIT_TOTAL),
     .statistic = STATISTIC_DENOMINATOR,
     .phrases = "denom~|total number of outcomes|out of|nenner|cas possibles|casos "
                "posibles|casos totales|знаменатель|всего исходов|分母"},
    {.units = ONLY(UNIT_ODDS_AGAINST), .phrases = "odds against"},
    {.units = ONLY(UNIT_ODDS_FOR), .phrases = "odds for|odds on|odds in fav~"},
    {.units = ONLY(UNIT_ONE_IN), .phrases = "one in|1 in|1 sur|1 de cada|1 из"},
    {.units = ONLY(UNIT_PER_MILLE),
     .phrases = "‰|per mille|per mil|permille|per 1000|per thousand|promille|pour mille|por mil|"
                "промилле|千分比|千分率"},
    {.units = ONLY(UNIT_PERCENT),
     .phrases = "%|percent~|per cent|x 100|* 100|per 100|pct|prozent~|pourcent~|pour cent|porcent~|"
                "por ciento|процент~|百分比|百分率|百分数"},
    {.units = ONLY(UNIT_PROBABILITY), .phrases = "decimal~|unreduced|dezimal~|десятичн~|小数"},
    {.units = CHANCE_UNITS,
     .phrases =
         "prob|probs|probab~|proba|chance~|likelihood|proportion|relative|rel|share|p (|pr (|"
         "f (|pmf|pdf|cdf|density|fraction|count / total|ways / total|wahrscheinlich~|wkt|w "
         "keit|wsk|"
         "anteil|bruch|relativ~|fraccion|вероятност~|шанс~|доля|дробь|относительн~|概率|"
         "几率|机率|機率|频率|比例|占比|可能性|分数"},
    {.units = ONLY(UNIT_MOD), .kinds = WORD_PARAMETER, .phrases = "mod|modulo"},
    {.units = ONLY(UNIT_COUNT),
     .phrases =
         "count|counts|way|ways|combinations|combos|number of outcomes|no of "
         "outcomes|quantity|occurrences|anzahl|"
         "moglichkeit~|moeglichkeit~|gunstig~|favorabl~|favourabl~|kombinationen|effectif~|facon~|"
         "combinaisons|cas|casos|"
         "forma|formas|manera~|combinaciones|cantidad|recuento|conteo|количеств~|кол во|способ~|"
         "вариант~|комбинаци~|次数|组合数|方法数|方案数|情况数|种数|个数|频数|数量|种"},
    {.units = CHANCE_UNITS | ONLY(UNIT_COUNT),
     .phrases = "freq~|p|pr|exact|haufigkeit~|haeufigkeit~|frecuencia~|частот~"},
    {.kinds = WORD_ODD_UNIT,
     .phrases = "‱|ppm|ppb|bp|bps|basis point~|x 10|per 10|* 10|x 1000|* 1000|x 10000|* 10000|per "
                "million|per 10000|log|ln|万分比|万分率"},

    {.statistic = STATISTIC_VARIANCE,
     .phrases = "variance|var|v (|σ ^ 2|sigma ^ 2|varianz|varianza|дисперси~|方差"},
    {.statistic = STATISTIC_SD,
     .phrases = "sd|std|stdev|stddev|std dev~|standard dev~|st dev~|σ|sigma|standardabweichung|"
                "ecart type|desviacion tipica|desviacion estandar|стандартное отклонение|"
                "среднеквадратич~|ско|标准差"},
    {.statistic = STATISTIC_MEAN,
     .phrases = "mean|average|avg|expected|expectation|ev|e (|μ|mu|erwartungswert|mittelwert|"
                "durchschnitt|moyenne|esperance|media|promedio|esperanza|valor esperado|среднее|"
                "матожидание|математическое ожидание|期望|期望值|均值|平均值|平均"},
    {.statistic = STATISTIC_TOTAL,
     .phrases = "total~|tot|outcomes|number of outcomes|no of outcomes|all|sum of|sum "
                "(|gesamt~|insgesamt|итого|всего|合计|总计|总数|共计"},
    {.statistic = STATISTIC_SUM, .phrases = "sum|∑|summe|somme|suma|сумма|总和"},

    {.kinds = WORD_KEY,
     .phrases =
         "sum|sums|sum of|total|totals|outcome~|x|k|s|score|result~|roll|face|value|successes|hits|"
         "damage|summe|augensumme|augenzahl|ergebnis|wurf|wert|somme|valeur|suma|valor|"
         "tirada|сумм~|исход|значение|результат|очк~|点数和|点数|总和|和|结果|总点数"},
    {.kinds = WORD_TARGET,
     .phrases = "need~|target|dc|tn|ac|difficulty|threshold|beat|ziel~|seuil|objetivo|цель|目标"},
    {.kinds = WORD_OTHER,
     .phrases = "error|diff~|delta|note~|comment~|remark~|label|bar|histogram|graph|chart|"
                "description|example~|throws|"
                "index|rank|min|max|minimum|maximum|fehler|bemerkung~|"
                "erreur|remarque~|nota~|ошибка|погрешность|примечани~|误差|备注|说明|序号"},
    {.kinds = WORD_TIME | WORD_OTHER,
     .phrases = "time|timing|elapsed|took|runtime|duration|cpu|real|user|sys|memory|seconds|ms|"
                "zeit|dauer|temps|tiempo|время|耗时|用时|时间"},
    {.kinds = WORD_NOUN,
     .phrases = "s|sec|secs|second|seconds|ms|msec|millisec~|us|usec|microsec~|ns|nanosec~|μs|"
                "minutes|kb|mb|kib|mib|bytes|ticks|cycles|rows|row|columns|items|more|element~|"
                "entries|empty|"
                "people|persons|soldiers|children|steps|iterations|calls|operations|joker~|bits|"
                "carries|eliminations|sekunden|zeilen|secondes|lignes|segundos|filas|секунд~|мс|"
                "строк~|秒|毫秒|行"},
    {.kinds = WORD_NOUN | WORD_PARAMETER | WORD_DICE,
     .phrases =
         "dice|die|wurfel|wurfeln|wuerfel|des|dado|dados|кубик~|кост~|骰子|个骰子|颗骰子|枚骰子"},
    {.kinds = WORD_NOUN | WORD_PARAMETER | WORD_SIDES,
     .phrases = "sides|sided|faces|seiten|seitig~|caras|lados|гран~|面|面数"},
    {.kinds = WORD_PARAMETER,
     .phrases =
         "n|m|case|test|step|steps|seed|target|people|players|iterations|rounds|jokers|cards|"
         "bits|trials"},
    {.kinds = WORD_PROMPT,
     .phrases =
         "enter|input|how many|eingeben|eingabe|entrez|saisi~|introduzca|ingrese|введите|输入"},
    {.kinds = WORD_THEORY,
     .phrases = "expect~|theor~|exact~|true|erwartet~|exakt~|attendu~|esperad~|teoric~|теорет~|"
                "ожидаем~|точн~|理论|期望|精确"},
    {.kinds = WORD_ANSWER,
     .phrases = "is|are|was|equals|about|approx~|answer|result|survivor|ist|betragt|antwort|est|"
                "reponse|es|respuesta|равн~|ответ|是|为|答案"},
    {.kinds = WORD_SAMPLE,
     .phrases = "sample~|observ~|simul~|empiri~|beobachtet~|наблюда~|эмпирич~|模拟|实际|样本"},
    {.kinds = WORD_AND, .phrases = "and|und|et|y|и"},
    {.number = 1, .phrases = "one|single|einem|un|один|одного|一"},
    {.number = 2, .phrases = "two|pair of|zwei|deux|dos|два|две|двух|两|二"},
    {.number = 3, .phrases = "three|drei|trois|tres|три|трех|三"},
    {.number = 4, .phrases = "four|vier|quatre|cuatro|четыре|четырех|四"},
    {.number = 5, .phrases = "five|funf|cinq|cinco|пять|пяти|五"},
    {.number = 6, .phrases = "six|sechs|seis|шесть|шести|六"},
    {.number = 7, .phrases = "seven|sieben|sept|siete|семь|七"},
    {.number = 8, .phrases = "eight|acht|huit|ocho|восемь|八"},
    {.number = 9, .phrases = "nine|neun|neuf|nueve|девять|九"},
    {.number = 10, .phrases = "ten|zehn|dix|diez|десять|十"},
    {.number = 12, .phrases = "twelve|zwolf|douze|doce|十二"},
    {.number = 20, .phrases = "twenty|zwanzig|vingt|veinte|二十"},
    /* Words that add nothing. */
    {.phrases =
         "values|rolls|rolling|rolled|getting|get|a|an|the|of|to|for|has|have|with|that|this|"
         "each|there|number|no|f|t|w|table|distribution|function|as|in|at|or|fair|odds|"
         "possible|possibilities|cases|weight|grand|check|population|print|array|counter|map|"
         "dict|list|vector|data|ans|c|done|bfseries|caption|der|das|fur|von|mit|bei|tabelle|"
         "verteilung|la|les|de|"
         "du|d|l|avec|pour|nombre|loi|tableau|el|del|con|para|numero|tabla|distribucion|для|"
         "при|в|число|таблица|распределени~|выпадения|的|出现|掷|分布|表|值|数|个|颗"}};

const char *dice_relation_name(enum relation relation) {
    static const char *const names[] = {"exactly", "at-most", "at-least", "less-than", "more-than"};
    return names[relation];
}

const char *dice_unit_name(enum unit unit) {
    static const char *const names[UNITS] = {
        "probability", "count",           "percent",       "one-in",    "numerator",    "total",
        "mod",         "probability-mod", "normal",        "poisson",   "odds-against", "odds-for",
        "x-times-p",   "square-times-p",  "variance-term", "per-mille", "bar"};
    return names[unit];
}

size_t dice_letter_length(const char *text) {
    if ((unsigned char)*text < 0x80)
        return is_letter(*text);
    const char *next = text;
    const uint32_t code = dice_utf8_next(&next);
    const bool is_sign =
        (code < 0xC0 && code != 0xB5) || (code >= 0x2000 && code < FIRST_IDEOGRAPH);
    return is_sign ? 0 : (size_t)(next - text);
}

/* In lower case, and without the accents of Latin-1. */
static void put_plain_letter(struct text *out, uint32_t code) {
    static const char bare[] = "aaaaaaaceeeeiiiidnooooo*ouuuuyty";
    if (code == 0xDF)
        text_put(out, "ss");
    else if (code >= 0xC0 && code <= 0xFF)
        text_char(out, bare[code % 0x20]);
    else
        dice_utf8_put(out, code < 0x80                      ? (uint32_t)lower_case((int)code)
                           : code == 0xB5                   ? 0x3BC  /* micro, mu */
                           : code == 0x3A3                  ? 0x2211 /* Sigma, sum */
                           : code == 0x401 || code == 0x451 ? 0x435  /* yo, ye */
                           : code >= 0x410 && code <= 0x42F ? code + 0x20
                                                            : code);
}

static bool is_ideograph(const char *at) {
    return (unsigned char)*at >= 0xE3;
}

static const char *spell_word(struct text *out, const char *at) {
    const bool ideographs = is_ideograph(at);
    if (is_one_of(*at, "FS") && dice_after_any(at + 1, "(|_x(|_s(")) {
        text_put(out, *at == 'F' ? "cdf" : "survival");
        return at + 1;
    }
    do
        put_plain_letter(out, dice_utf8_next(&at));
    while (
        dice_letter_length(at) && is_ideograph(at) == ideographs &&
        !(is_letter(*at) && *at < 'a' && at[-1] >= 'a' && at[1] != '(')); /* atLeast, but xP(x) */
    return at;
}

/* Spells a comparison, or drops a sign that compares nothing: an arrow, a tag, a separator. */
static const char *spell_sign(struct text *out, const char *at, bool compares) {
    const char *wide = dice_after_any(at, "≥|⩾|≧|≤|⩽|≦");
    const size_t length = wide ? (size_t)(wide - at) : strspn(at, "<>=");
    const size_t tag =
        *at == '<' && (dice_letter_length(at + 1) || at[1] == '/') ? strcspn(at + 1, "<>()") : 0;
    if (tag > 0 && at[tag + 1] == '>')
        return at + tag + 2;
    const bool or_equal = wide || (length == 2 && *at != '=' && at[1] == '=');
    const bool after_key = out->length > 1 && out->data[out->length - 2] == *KEY_MARK;
    const bool before_key = *skip_spaces(at + length) == *KEY_MARK;
    if (*at == '=' && length <= 2 && at[length - 1] == '=' && (compares || before_key))
        text_put(out, "==");
    else if (or_equal || (length == 1 && *at != '=' && (compares || before_key)))
        dice_text_printf(
            out, "%c%s",
            (*at == '>' || dice_after_any(at, "≥|⩾|≧")) != (after_key && compares) ? '>' : '<',
            or_equal ? "=" : "");
    return at + length;
}

/* Writes the words, numbers and signs that matter, each followed by a space. */
static const char *spell(struct text *out, const char *text, bool is_heading) {
    size_t depth = 0;
    long power;
    for (const char *at = text, *next; *at; at = next) {
        const size_t before = out->length, dice = dice_notation_length(at);
        if (dice > 0) {
            next = at + dice;
            text_put(out, is_digit(*at) || at[1] > '9' ? "a" : "die"); /* as in "two d6" */
        } else if ((next = dice_after_any(at, "\\cdot|\\times")) != NULL) {
            text_char(out, '*');
        } else if (dice_letter_length(at)) {
            next = spell_word(out, at);
        } else if (is_digit(*at)) {
            next = at + strspn(at, DIGITS ".");
            text_append(out, at, (size_t)(next - at));
        } else if ((next = dice_read_power(&power, at)) != NULL) {
            dice_text_printf(out, "^ %ld", power);
        } else if ((next = dice_after_any(at, "->|-->|<- |**")) != NULL) {
            continue;
        } else if (dice_after_any(at, "<|>|=|≥|⩾|≧|≤|⩽|≦")) {
            const bool binds = *at == '=' && is_one_of(*skip_spaces(at + 1), DIGITS ".");
            next = spell_sign(out, at, depth > 0 || (is_heading && !binds));
        } else if (*at == '+' && at > text && is_one_of(at[-1], KEY_MARK "NnXxk")) {
            next = at + 1;
            text_put(out, ">=");
        } else {
            next = at;
            dice_utf8_next(&next);
            depth += is_one_of(*at, "([");
            depth -= is_one_of(*at, ")]") && depth > 0;
            if (is_one_of(*at, "[]"))
                text_char(out, *at == '[' ? '(' : ')');
            else if (is_one_of(*at, "()%*/" KEY_MARK) || dice_after_any(at, "‰|‱|∑"))
                text_append(out, at, (size_t)(next - at));
        }
        if (out->length > before)
            text_char(out, ' ');
    }
    return dice_text_string(out);
}

static const char *next_phrase(const char *phrase) {
    const char *bar = strchr(phrase, '|');
    return bar ? bar + 1 : NULL;
}

/* The length of the longest of the phrases that starts at `word`, or 0. */
static size_t match(const char *word, const char *phrases) {
    size_t longest = 0;
    for (const char *phrase = phrases; phrase; phrase = next_phrase(phrase)) {
        size_t length = 0;
        while (phrase[length] == word[length] && word[length])
            length++;
        if (length > 0 && phrase[length] == '~')
            length += strcspn(word + length, " ");
        else if ((phrase[length] && phrase[length] != '|') ||
                 (word[length] != ' ' && !is_ideograph(word)))
            continue;
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* The first terms that gave a label its unit and its relation. */
struct precedence {
    size_t unit, relation;
};

/* Adds the longest phrase at `word`, under each term that lists it. Returns its length, or 0. */
static size_t add_phrase(struct label *label, struct precedence *best, uint64_t *number,
                         const char *word) {
    size_t lengths[COUNT_OF(terms)], longest = 0;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        lengths[i] = match(word, terms[i].phrases);
        longest = lengths[i] > longest ? lengths[i] : longest;
    }
    if (longest > 0)
        label->last_kinds = 0;
    for (size_t i = 0; i < COUNT_OF(terms) && longest > 0; i++) {
        const struct term *term = &terms[i];
        if (lengths[i] != longest)
            continue;
        if (term->units && i < best->unit)
            label->units = term->units, best->unit = i;
        if (term->relations && i < best->relation)
            label->relations = term->relations, best->relation = i;
        label->all_relations |= term->relations;
        label->last_kinds |= term->kinds;
        label->statistic = term->statistic > label->statistic ? term->statistic : label->statistic;
        *number = term->number ? term->number : *number;
    }
    label->kinds |= label->last_kinds;
    label->terms += longest > 0;
    return longest;
}

/* Finds the numbers of dice and of sides: "two six-sided dice", "dice: 2", "n = 2". */
struct counter {
    uint64_t numbers[2]; /* just before this word, the nearest last */
    bool is_taken;       /* the last, by the word before it */
    uint64_t *awaited;   /* what a number would count, if it came next */
};

static void count_term(struct label *label, struct counter *counter, uint64_t number,
                       uint64_t *noun) {
    if (number && counter->awaited && !*counter->awaited)
        *counter->awaited = number;
    const bool counted = noun && noun != &label->n && counter->numbers[1] && !counter->is_taken;
    if (counted) {
        *noun = counter->numbers[1];
        label->last_kinds = 0;
    }
    *counter = number
                   ? (struct counter){{counter->numbers[1], number}, counter->awaited != NULL, NULL}
               : counted ? (struct counter){{0, counter->numbers[0]}, false, NULL}
                         : (struct counter){.awaited = noun};
}

static struct label read_terms(const char *text, bool is_heading, bool only_first) {
    struct text spelled = {0};
    struct label label = {0};
    struct precedence best = {SIZE_MAX, SIZE_MAX};
    struct counter counter = {0};
    for (const char *word = spell(&spelled, text, is_heading); *word;) {
        uint64_t number = 0;
        const bool is_number =
            *word == *KEY_MARK || (is_digit(*word) && !dice_starts_with(word, "1 "));
        size_t length = is_number ? 0 : add_phrase(&label, &best, &number, word);
        const unsigned kinds = length > 0 ? label.last_kinds : 0;
        if (length == 0) {
            length =
                is_ideograph(word) ? max_size(1, dice_letter_length(word)) : strcspn(word, " ");
            number = count_digits(word) == length ? strtoull(word, NULL, 10) : 0;
            label.numbers += is_digit(*word);
            label.unknown += dice_letter_length(word) || (*word == '^' && !label.numbers);
            label.last_kinds = dice_letter_length(word) || is_digit(*word) ? 0 : label.last_kinds;
        }
        if (!dice_after_any(word, "fair |== "))
            count_term(&label, &counter, number,
                       kinds & WORD_DICE                           ? &label.dice
                       : kinds & WORD_SIDES                        ? &label.sides
                       : label.n && spells_word(word, length, "s") ? &label.sides
                       : spells_word(word, length, "n")            ? &label.n
                                                                   : NULL);
        word = only_first ? "" : skip_spaces(word + length);
    }
    dice_text_free(&spelled);
    /* "Sample mean" and "Total time" are something else. */
    if (label.unknown > 0 || (label.kinds & (WORD_OTHER | WORD_SAMPLE)) ||
        label.relations > ONLY(EXACTLY_IT))
        label.statistic = STATISTIC_NONE;
    return label;
}

struct label dice_read_label(const char *text, bool is_heading) {
    return read_terms(text, is_heading, false);
}

struct label dice_read_span(const char *text, size_t length, bool is_heading) {
    struct text span = {0};
    text_append(&span, text, length);
    const struct label label = read_terms(dice_text_string(&span), is_heading, false);
    dice_text_free(&span);
    return label;
}

struct label dice_read_last_clause(const char *text) {
    const char *clause = text, *next = text;
    for (const char *at = text; *at; at++) {
        next = is_one_of(*at, ",;{\n") ? at + 1 : next;
        clause = dice_letter_length(at) ? next : clause;
    }
    return read_terms(clause, false, false);
}

struct label dice_read_first_word(const char *text) {
    char start[24] = "";
    memcpy(start, text, strnlen(text, sizeof start - 1));
    return dice_letter_length(text) ? read_terms(start, false, true) : (struct label){0};
}
