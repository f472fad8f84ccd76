#!/bin/sh
# installed.sh BINDIR LIBDIR SOURCE: what `make installcheck` runs, away from the build.
set -eu
bindir=$1 libdir=$2 source=$3
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export PKG_CONFIG_PATH="$libdir/pkgconfig" LD_LIBRARY_PATH="$libdir"
cflags=$($PKG_CONFIG --cflags dicecalc)

test "$("$bindir/dicecalc" --exact 100 | wc -l)" -eq 501

# The header compiles alone, as C and as C++.
echo '#include <dicecalc.h>' >alone.c
# shellcheck disable=SC2086
$CC -std=c11 -pedantic -Wall -Wextra -Werror $cflags -c alone.c
# shellcheck disable=SC2086
${CXX:-c++} -x c++ -pedantic -Wall -Wextra -Werror $cflags -c alone.c

# The shared library exports the header's functions and nothing else.
grep -o '^DICE_API [^(]*' "$source/include/dicecalc.h" | grep -o 'dice_[a-z_]*$' | sort >declared
nm -D --defined-only "$libdir/libdicecalc.so" | awk '{ print $3 }' | sort >exported
diff declared exported
test -z "$(nm -g --defined-only "$libdir/libdicecalc.a" | awk 'NF == 3 && $3 !~ /^dice_/')"

# The example in the manual prints what the manual says, linked either way.
block() {
    awk -v kind="$1" '/^```/ { inside = ($0 == "```" kind); next } inside' "$source/docs/library.md"
}
block c >example.c
block text >expected
# shellcheck disable=SC2046,SC2086
$CC -Wall -Wextra -Werror example.c $cflags $($PKG_CONFIG --libs dicecalc) -o shared
# shellcheck disable=SC2046,SC2086
$CC -static example.c $cflags $($PKG_CONFIG --static --libs dicecalc) -o static
./shared | diff expected -
./static | diff expected -
echo "the installed files work"
