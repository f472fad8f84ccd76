\\ dicecalc's table in PARI/GP. The environment gives COLUMN (counts, exact or decimal), DICE, SIDES.

\\ A number below 1 as C's %.15g lays it out.
general(x) = {
    my(e = floor(log(x) / log(10)), d = round(x * 10.^(14 - e)), places = 14, text);
    if(d == 10^15, d /= 10; e++);
    while(d % 10 == 0, d /= 10; places--);
    if(e >= -4, return(Str("0.", concat(concat([""], vector(-e - 1, i, "0"))), d)));
    text = if(places, Str(d \ 10^places, ".", strprintf("%0*d", places, d % 10^places)), Str(d));
    Str(text, strprintf("e-%02d", -e));
}

{
    my(column = getenv("COLUMN"), dice = eval(getenv("DICE")), sides = eval(getenv("SIDES")));
    my(row = Vec(Pol(vector(sides, i, 1))^dice), total = sides^dice, rounded = 1. * total);
    for(k = 1, #row,
        print(dice + k - 1, "\t",
              if(column == "counts", row[k], column == "exact", row[k] / total,
                 general(row[k] / rounded))));
}
quit
